from concurrent.futures import ThreadPoolExecutor

import numpy as np

from discovery.index import open_index

VECTORS = np.random.default_rng(0).standard_normal((600, 16), dtype=np.float32)
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)


def opened(folder, keys):
    """The index, and the keys whose vectors it had to ask for."""
    asked = set()

    def vectors_of(wanted):
        asked.update(wanted)
        return VECTORS[list(wanted)]

    return open_index(folder, np.array(keys, dtype=np.uint64), vectors_of), asked


def exact(keys, query, count):
    return sorted(keys, key=lambda key: -VECTORS[key] @ query)[:count]


def test_a_kept_index_is_reused_and_only_added_to(tmp_path):
    opened(tmp_path, range(300))
    assert opened(tmp_path, range(300))[1] == set()
    index, asked = opened(tmp_path, range(10, 305))
    assert asked == set(range(300, 305))
    assert index.nearest(VECTORS[0], 20).tolist() == exact(range(10, 305), VECTORS[0], 20)
    assert len(list(tmp_path.iterdir())) == 1


def test_unrelated_files_have_indexes_of_their_own_and_old_ones_go(tmp_path):
    for start in range(0, 400, 50):
        opened(tmp_path, range(start, start + 50))
    assert len(list(tmp_path.iterdir())) == 6
    index, asked = opened(tmp_path, range(300, 350))
    assert (asked, sorted(index.nearest(VECTORS[0], 1000))) == (set(), list(range(300, 350)))


def test_a_damaged_index_is_built_again(tmp_path):
    for length in (0, 10, 5000, -100):
        folder = tmp_path / str(length)
        opened(folder, range(100))
        (path,) = folder.iterdir()
        path.write_bytes(path.read_bytes()[:length])
        assert opened(folder, range(100))[0].nearest(VECTORS[0], 5).tolist() == exact(range(100), VECTORS[0], 5)


def test_searches_at_the_same_time_each_get_their_own_answer(tmp_path):
    opened(tmp_path, range(500))

    def nearest(extra):
        return opened(tmp_path, [*range(500), extra])[0].nearest(VECTORS[extra], 1).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(nearest, range(500, 512))) == [[extra] for extra in range(500, 512)]


def test_the_same_vectors_give_the_same_index_with_every_vector_in_reach(tmp_path):
    for name in "ab":
        index, _ = opened(tmp_path / name, range(600))
    assert len({path.read_bytes() for path in tmp_path.glob("*/*.usearch")}) == 1
    assert [index.nearest(vector, 1)[0] for vector in VECTORS] == list(range(600))
