import json

import numpy as np

from chainmander.sampling import dataset
from chainmander.sampling.dataset import Dataset, chain_stem, encode_part, open_part, save_part


def test_plan__is_found_in_any_row_group_of_any_part(tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "_LABELS_IN_A_GROUP", 8)
    plans = np.arange(14 * 4, dtype=np.uint16).reshape(14, 4)
    parts = [
        save_part(encode_part({"draw": rows}, plans[rows]), tmp_path / "plans", chain_stem(0))
        for rows in np.arange(14).reshape(2, 7)
    ]
    assert open_part(parts[0]).num_row_groups == 3
    info = {"format_version": 1, "plans": 14, "parts": {part.name: 7 for part in parts}}
    (tmp_path / "ensemble.json").write_text(json.dumps(info))
    assert np.array_equal([Dataset(tmp_path).plan(0, draw) for draw in range(14)], plans)
