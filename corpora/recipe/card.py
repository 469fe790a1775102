"""What the bundled model says of itself."""

from __future__ import annotations

from typing import Any

CARD: dict[str, Any] = {
    "name": "wsd",
    "inventory": "JMdict of 2020-07-31; a sense is ENTRY-N, the entry's number and the sense's position",
    "units": "UniDic short units as in UD Japanese GSD, with two levels of POS; stems split from desinences",
    "licence": "CC BY-SA 4.0",
    "confidences": "calibrated probabilities",
    "sources": [
        "JMdict: Electronic Dictionary Research and Development Group, Jim Breen (CC BY-SA)",
        "UniDic 2.1.2, as unidic-lite: the UniDic Consortium (BSD)",
        "UD Japanese GSD r2.9: Asahara, Omura, Kanayama, Matsuda and others (CC BY-SA 4.0)",
        "chiVe word vectors: Works Applications, as packaged in GiNZA by Megagon Labs (Apache-2.0)",
        "Tatoeba and its word index: Tatoeba's contributors, Yasuhito Tanaka, EDRDG (CC BY 2.0 FR)",
        "Japanese Wikipedia, through JaQuAD, JSQuAD and NICT's Kyoto corpus: its contributors (CC BY-SA)",
        "Japanese Wikinews: its contributors (CC BY 2.5)",
        "RealPersonaChat: Yamashita and others (CC BY-SA 4.0)",
        "出典：「情報通信白書」（総務省）を加工して作成 (CC BY 4.0)",
        "Aozora Bunko and its volunteers (public domain)",
        "sense labels in corpora/labels: model-labelled, unchecked by any person (CC BY-SA 4.0)",
    ],
}
