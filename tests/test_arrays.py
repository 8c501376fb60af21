"""The quick stand-ins for numpy's own functions must give what those do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_parallel_cr.arrays import (
    HashIndex,
    contains,
    join_numbers,
    number_distinct,
    order_rows,
    renumber,
)
from spacy_parallel_cr.matrices import Matrix, round_weights

HASHES = st.sampled_from([0, 1, 2**16, 2**31, 2**31 + 1, 2**32 - 1]) | st.integers(0, 2**32 - 1)
SMALL = st.lists(st.integers(0, 9)).map(lambda numbers: np.array(numbers, np.int64))
CELLS = {
    "bool": st.booleans(),
    "int8": st.integers(-128, 127),
    "int64": st.sampled_from([-(2**63), -1, 0, 2**30, 2**40, 2**57, 2**63 - 1]),
    "uint64": st.sampled_from([0, 2**63, 2**64 - 1]),
    "float32": st.sampled_from([-1.5, -0.0, 0.0, 0.25]),
}


@given(
    st.data(), st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=9), st.integers(0, 30)
)
def test_rows_are_ordered_as_by_lexsort(data, types, n_rows):
    columns = [
        np.array(data.draw(st.lists(CELLS[name], min_size=n_rows, max_size=n_rows)), name)
        for name in types
    ]
    assert order_rows(*columns).tolist() == np.lexsort(columns[::-1]).tolist()


@given(st.sets(HASHES), st.lists(HASHES))
def test_hashes_are_found_where_they_stand(known, wanted):
    listed = sorted(known)
    table, keys = np.array(listed, np.uint32), np.array([*wanted, *listed], np.uint32)
    expected = [listed.index(key) if key in known else -1 for key in keys.tolist()]
    assert HashIndex(table).find(keys).tolist() == expected
    assert contains(table[::-1], keys).tolist() == [position >= 0 for position in expected]


@pytest.mark.parametrize("number", [number_distinct, renumber])
@given(values=SMALL)
def test_distinct_values_are_numbered_in_their_order(number, values):
    samples, numbers = number(values)
    distinct, expected = np.unique(values, return_inverse=True)
    assert (values[samples].tolist(), numbers.tolist()) == (distinct.tolist(), expected.tolist())


@given(SMALL, SMALL)
def test_a_join_has_every_pair_of_equal_numbers(table, keys):
    pairs = [(i, j) for i, key in enumerate(keys) for j, own in enumerate(table) if key == own]
    assert list(zip(*join_numbers(table, keys))) == pairs


@pytest.mark.parametrize("prepare", [round_weights, np.asarray])
def test_a_row_of_a_product_does_not_depend_on_the_others(prepare):
    random = np.random.default_rng(0)
    weights = prepare(random.normal(0, 0.2, (300, 70)).astype(np.float32))
    inputs, matrix = random.normal(0, 2, (101, 300)).astype(np.float32), Matrix(weights)
    together = matrix.apply(inputs)
    np.testing.assert_allclose(together, inputs @ weights, atol=0.05)
    assert np.array_equal(together, np.vstack([matrix.apply(row[None]) for row in inputs]))
    assert np.array_equal(together, matrix.apply_to_columns(inputs.T).T)
