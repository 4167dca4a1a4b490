import numpy as np
import pytest
from sklearn.metrics import v_measure_score
from sklearn.metrics.cluster import contingency_matrix

import gi_eval


class FirstLetters:
    def parse(self, sentences):
        return [{"spans": [], "tags": [word[0] for word in words]} for words in sentences]


@pytest.mark.parametrize("by", [None, "length"])
def test_classes_equal_scikit_learn(small, by):
    rows = gi_eval.score(small, FirstLetters(), metric="classes", by=by).to_dict("records")
    row = next(row for row in rows if row.get("subset") in (None, "6"))
    chosen = [n for n, words in enumerate(small.words) if not by or len(words) == 6]
    gold = [tag for n in chosen for tag in small.tags[n]]
    induced = [word[0] for n in chosen for word in small.words[n]]
    assert row["class_v_measure"] == pytest.approx(100 * v_measure_score(gold, induced))
    commonest = np.max(contingency_matrix(gold, induced), axis=0).sum()
    assert row["class_many_to_one"] == pytest.approx(100 * commonest / len(gold))


def test_classes_may_come_without_spans(small):
    class OnlyClasses:
        def parse(self, sentences):
            return [{"tags": [word[0] for word in words]} for words in sentences]

    expected = gi_eval.score(small, FirstLetters(), metric="classes").class_v_measure[0]
    assert gi_eval.score(small, OnlyClasses(), metric="classes").class_v_measure[0] == expected
    listed = gi_eval.score(small, predictions=OnlyClasses().parse(small.words), metric="classes")
    assert listed.class_v_measure[0] == expected


def test_classes_need_tags_and_a_system_with_classes(small):
    with pytest.raises(gi_eval.InputError, match="no gold tags"):
        gi_eval.score(list(small.words), FirstLetters(), metric="classes")
    with pytest.raises(gi_eval.InputError, match="gives word classes"):
        gi_eval.score(small, "right", metric="classes")
