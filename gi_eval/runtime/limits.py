"""Sizes past which gi-eval refuses at once, in place of running out of time or memory."""

SENTENCE_WORDS = 2_000
CUBIC_WORDS = 300
TREE_DEPTH = 10_000
INPUT_BYTES = 256 * 2**20
# For one file. The libraries that read these hold all of it at once, at many times its size.
CSV_BYTES = 64 * 2**20
CHAT_BYTES = 8 * 2**20
DOT_BYTES = 16 * 2**20
SENTENCE_CHARACTERS = 200_000
MINIMAL_PAIRS = 200_000
CHART_CELLS = 200_000_000
RUNS = 10_000_000
FITS = 100_000
GRAMMAR_SENTENCES = 1_000_000
GRAMMAR_STEPS = 20_000
JOBS = 1_024
SEEDS = 1_000
STORED_MODEL_BYTES = 512 * 2**20
SEED = 2**32 - 1
