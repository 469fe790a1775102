"""Do senses help to classify documents? Naive Bayes with leave-one-out, as in the KyWSD paper.

python -m benchmarks.classification
"""

from __future__ import annotations

import random
from collections import Counter

import numpy as np
from scipy.sparse import csr_matrix
from scipy.stats import binomtest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from benchmarks import SHARED
from kywsd.formats.lines import read_lines
from kywsd.integrations.sklearn import Featurizer
from kywsd.text.arrays import Array

FEATURES = [("words",), ("words", "senses"), ("lemmas",), ("lemmas", "senses"), ("senses",)]
CLASSES, DOCUMENTS_PER_CLASS, CHARACTERS = 10, 100, 500


def sample(source: str) -> tuple[list[str], Array]:
    """The starts of random documents of the largest classes: Kyoto's categories, or Aozora's authors."""
    folder = SHARED / "data" / f"raw_{source}"
    texts = "\n".join(line for _, line in read_lines(folder / f"{source}.txt.xz")).split("\n\n")
    names = [line for _, line in read_lines(folder / f"{source}.docs.txt.xz")]
    labels = [name.split()[1] if source == "aozora" else name[:3] for name in names]
    documents = [(text[:CHARACTERS], label) for text, label in zip(texts, labels, strict=True)]
    documents = [document for document in documents if len(document[0]) == CHARACTERS]
    random.Random(0).shuffle(documents)
    chosen = []
    for label, _ in Counter(label for _, label in documents).most_common(CLASSES):
        chosen += [document for document in documents if document[1] == label][:DOCUMENTS_PER_CLASS]
    return [text for text, _ in chosen], np.array([label for _, label in chosen])


def left_out_answers(counts: csr_matrix, labels: Array) -> Array:
    """Each document's class by a model of all the others: the full model, less that document's counts."""
    model, answers = MultinomialNB().fit(counts, labels), []
    totals = model.feature_count_.sum(axis=1)
    for row, label in zip(counts, labels, strict=True):
        is_own = model.classes_ == label
        seen = model.feature_count_[:, row.indices] - np.outer(is_own, row.data)
        is_known = seen.any(axis=0)
        sizes = totals - is_own * row.data.sum() + counts.shape[1] - (~is_known).sum()
        likelihoods = np.log((seen + 1) / sizes[:, None]) @ (row.data * is_known)
        answers.append(model.classes_[(likelihoods + np.log(model.class_count_ - is_own)).argmax()])
    return np.array(answers)


def main() -> None:
    for source in ("wikipedia_kyoto", "aozora"):
        texts, labels = sample(source)
        print(f"{source}: {len(texts)} documents, {len(set(labels))} classes")
        baseline = None
        for features in FEATURES:
            counts = CountVectorizer(analyzer=list).fit_transform(Featurizer(features).transform(texts))
            right = left_out_answers(counts, labels) == labels
            baseline = right if baseline is None else baseline
            won, lost = int((right & ~baseline).sum()), int((baseline & ~right).sum())
            p = binomtest(won, won + lost).pvalue if won + lost else 1.0
            print(
                f"  {' + '.join(features):16} {right.sum()} right; against words +{won} -{lost}, p = {p:.2g}"
            )


if __name__ == "__main__":
    main()
