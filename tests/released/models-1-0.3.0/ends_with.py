class EndsWith:
    """Accepts the strings that end as the last accepted training string did."""

    def fit(self, strings):
        self.end = strings[-1][-1]

    def accepts(self, strings):
        return [string[-1:] == [self.end] for string in strings]

    def save(self, folder):
        (folder / "end").write_text(self.end)

    def load(self, folder):
        self.end = (folder / "end").read_text()
