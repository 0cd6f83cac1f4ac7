"""The order in which a plan's districts are listed."""


def label_order(label: str) -> tuple[bool, str]:
    """The key that sorts a district's `label`: numbers first and in order, then other names."""
    return not label.isdigit(), label.zfill(20)
