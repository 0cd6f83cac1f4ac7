"""Where the built-in corpus comes from: a data file of each of these packages."""

ENGLISH = {
    "pocketsphinx": "pocketsphinx/model/en-us/en-us.lm.bin",
    "symspellpy": "symspellpy/frequency_dictionary_en_82_765.txt",
}
