"""A user's class, for a saved model to name."""


class FirstWords:
    def __init__(self, width=2):
        self.width = width

    def fit(self, sentences):
        self.firsts = sorted({words[0] for words in sentences})

    def parse(self, sentences):
        return [[(0, self.width)] * (words[0] in self.firsts) for words in sentences]

    def save(self, folder):
        (folder / "firsts").write_text(" ".join(self.firsts))

    def load(self, folder):
        self.firsts = (folder / "firsts").read_text().split()
