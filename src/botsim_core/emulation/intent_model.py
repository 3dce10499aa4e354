"""The statistical part of the stand-in classifier. Importing this loads scikit-learn."""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix  # type: ignore[import-untyped,unused-ignore]
from sklearn.feature_extraction.text import (  # type: ignore[import-untyped,unused-ignore]
    TfidfVectorizer,
)
from sklearn.preprocessing import normalize  # type: ignore[import-untyped,unused-ignore]
from sklearn.svm import LinearSVC  # type: ignore[import-untyped,unused-ignore]

from botsim_core.text.words import words

# The columns of a text's known features, and their weights.
Vector: TypeAlias = tuple[list[int], Any]


def features_of(text: str) -> list[str]:
    """Words, word pairs and runs of characters. Decomposing splits Hangul into its letters."""
    tokens = unicodedata.normalize("NFD", words(text)).split()
    features = [f"={token}" for token in tokens] + [f"{a}+{b}" for a, b in pairwise(tokens)]
    for token in tokens:
        padded = f" {token} "
        features += [padded[i : i + n] for n in (2, 3, 4) for i in range(len(padded) - n + 1)]
    return features or [""]


class IntentModel:
    """A linear model ranks the intents, and cosine similarity tells how near a message is to each.

    The ranking alone cannot reject anything: with few intents, some intent always wins by far.
    """

    def __init__(self, phrases: Mapping[str, Sequence[str]]) -> None:
        self.positions = {intent: position for position, intent in enumerate(phrases)}
        sizes = [len(texts) for texts in phrases.values()]
        labels = np.repeat(np.arange(len(sizes)), sizes)
        vectoriser = TfidfVectorizer(analyzer=features_of, sublinear_tf=True)
        matrix = vectoriser.fit_transform([text for texts in phrases.values() for text in texts])
        self._columns = vectoriser.vocabulary_
        self._idf = vectoriser.idf_.tolist()
        self._unseen_idf = math.log(1 + len(labels)) + 1
        self._starts = np.cumsum([0, *sizes[:-1]])
        members = csr_matrix((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        centres = normalize(members @ matrix)
        self._phrases, self._centres = matrix.T.tocsr(), centres.T.tocsr()
        self._matrix, self._labels = matrix, labels

    @cached_property
    def _linear(self) -> tuple[Any, Any]:
        """The weights and the bias."""
        if len(self.positions) <= 2 or len(self._labels) < 2 * len(self.positions):
            return self._centres, 0.0
        model = LinearSVC(dual=True, tol=0.05, random_state=0).fit(self._matrix, self._labels)
        return csr_matrix(model.coef_.T), model.intercept_

    def vector(self, text: str) -> Vector:
        columns, values, length = [], [], 0.0
        for feature, count in Counter(features_of(text)).items():
            column = self._columns.get(feature)
            # What no phrase has still counts in the length, which keeps strange text far away.
            idf = self._unseen_idf if column is None else self._idf[column]
            value = (1 + math.log(count)) * idf
            length += value * value
            if column is not None:
                columns.append(column)
                values.append(value)
        return columns, np.array(values) / math.sqrt(length)

    def nearness(self, vector: Vector) -> list[float]:
        """Return, by `positions`, how near a text is to each intent, from 0 to 1."""
        columns, values = vector
        nearest = np.maximum.reduceat(self._phrases[columns].T @ values, self._starts)
        return list(np.maximum(nearest, self._centres[columns].T @ values).tolist())

    def ranks(self, vector: Vector, nearness: Sequence[float]) -> list[float]:
        """Return, by `positions`, each intent's rank score."""
        (columns, values), (weights, bias) = vector, self._linear
        return list((weights[columns].T @ values + bias + np.array(nearness)).tolist())
