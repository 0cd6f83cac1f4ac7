# What the decoding rules read.

from chainmander.config.decoding import all_corpora

with exit_on_bad_input():
    CORPORA = all_corpora(SETTINGS.corpora, SETTINGS.messages)

BIGRAMS = "results/corpora/{corpus}/bigrams.parquet"
MESSAGE = "results/messages/{message}"


def message_of(wildcards):
    return SETTINGS.messages[wildcards.message]


def corpus_name(wildcards):
    return wildcards.get("corpus") or message_of(wildcards).corpus


def corpus_files(wildcards):
    return [local(local_path(source)) for source in CORPORA[corpus_name(wildcards)].files]


def corpus_alphabet(wildcards):
    return CORPORA[corpus_name(wildcards)].alphabet


def message_bigrams(wildcards):
    return BIGRAMS.format(corpus=corpus_name(wildcards))


def message_file(wildcards):
    return local(local_path(message_of(wildcards).file))


def message_options(wildcards):
    options = message_of(wildcards).model_dump(exclude={"file", "corpus"})
    return {**options, "seed": SETTINGS.seed}
