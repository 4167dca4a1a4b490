import numpy as np

from gi_eval.engine.store import Store


def test_arrays_come_back_with_their_type_and_shape(tmp_path):
    arrays = {
        "strided": np.arange(12, dtype=np.int16).reshape(3, 4).T[::2],
        "scalar": np.asarray(-np.inf),
        "empty": np.zeros((0, 3), bool),
        "text": np.array(["owl", "İ"]),
    }
    store = Store(tmp_path)
    store["key"] = arrays
    for name, array in store["key"].items():
        np.testing.assert_array_equal(array, arrays.pop(name), strict=True)
        # Numba would compile each kernel again for a read-only array.
        assert array.flags.writeable
    assert not arrays


def test_a_cell_with_any_byte_changed_is_absent_or_still_right(tmp_path):
    store = Store(tmp_path)
    store["key"] = {"counts": np.arange(20)}
    (file,) = tmp_path.glob("*.cell")
    whole = file.read_bytes()
    for place in range(len(whole)):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert "key" not in store or store["key"]["counts"].tolist() == list(range(20))
        file.write_bytes(whole[:place])
        assert "key" not in store
