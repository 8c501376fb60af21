"""The trained part of the strategy `learned`: a spec, a memory and networks, as one file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..errors import InputError, check_format_version, naming_damage
from ..io import arrayfile
from .features.context import CONTEXT_FEATURES
from .features.encoding import FEATURES
from .memory import Memory
from .network import Network
from .routes import ROUTES
from .spec import RELEASED_SPEC, Spec
from .usage import NO_USAGE, Usage

# Version 1 has no spec, and version 3 no knowledge of words.
FORMAT_VERSION = 4
# The name of the scorer that serves any ontology, and of its file.
BASE = "base"


class CandidateScorer:
    """The first network looks at each candidate alone. The others see the likely ones together."""

    def __init__(self, data: arrayfile.Buffer, source: object = "The harmoniser") -> None:
        self._data = data
        meta, arrays = arrayfile.unpack(data, source)
        check_format_version(meta.get("format_version"), FORMAT_VERSION, str(source))
        self.spec = _read_spec(meta["spec"], source) if "spec" in meta else RELEASED_SPEC
        self.memory = Memory.restore(meta, arrays)
        self.usage = Usage.restore(meta, arrays) if "endings" in meta else NO_USAGE
        self.first, *self.second = (
            Network([arrays[f"{number}.{layer}"] for layer in range(depth)])
            for number, depth in enumerate(meta["depths"])
        )

    @classmethod
    def of(
        cls, spec: Spec, memory: Memory, networks: list[Network], usage: Usage = NO_USAGE
    ) -> Self:
        meta, arrays = memory.describe()
        for part, own in zip((meta, arrays), usage.describe()):
            part.update(own)
        for number, network in enumerate(networks):
            arrays |= {f"{number}.{i}": w.astype(np.float16) for i, w in enumerate(network.layers)}
        meta |= {"format_version": FORMAT_VERSION, "spec": asdict(spec)}
        return cls(arrayfile.pack(meta | {"depths": [len(n.layers) for n in networks]}, arrays))

    @classmethod
    def from_disk(cls, path: Path) -> Self:
        with naming_damage(path):
            return cls(arrayfile.open_file(path), path)

    def to_bytes(self) -> bytes:
        return bytes(self._data)

    def __reduce__(self) -> tuple[Any, ...]:
        return CandidateScorer, (self.to_bytes(),)


def _read_spec(saved: dict[str, Any], source: object) -> Spec:
    known = {
        "routes": ROUTES.keys(),
        "caps": asdict(RELEASED_SPEC.caps).keys(),
        "features": FEATURES.keys(),
        "context_features": CONTEXT_FEATURES.keys() | FEATURES.keys(),
    }
    unknown = [part for part in saved if part not in known]
    unknown += [name for part in known for name in saved[part] if name not in known[part]]
    if unknown:
        raise InputError(
            f"{source} was trained with {', '.join(unknown)}, which this release does not have. "
            "Upgrade spacy-parallel-cr."
        )
    return Spec.from_dict(saved)
