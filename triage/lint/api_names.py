"""Tell which name of the API another was meant to be."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import OSA, Hamming

from triage.lint.checkout import Checkout
from triage.lint.declarations import HEADER_SUFFIXES, declarations_of
from triage.lint.english import frequency
from triage.lint.nearest_name import digits, nearest
from triage.lint.pieces import DocFile

MIN_LENGTH = 6
MIN_FAMILY = 20  # declared names with one prefix, for the prefix to be the API's
MIN_OWN_SHARE = 0.5  # of those, that the headers define
MAX_BRAND_FREQUENCY = 5000  # in the dictionary. A commoner word, such as “draw”, is no prefix of an API
MIN_USES_OF_A_WORD = 10  # a name of one part is easily another, so the right one must be common
MAX_USES = 6  # what the docs have more often is taken to be meant
MAX_FILES = 2  # and so is what more files have
MIN_MAJORITY = 3  # how many times as often the docs must have the right form

_PART = re.compile(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++|\d++")
_PREFIX = re.compile(r"[a-z]++(?=[A-Z])|[A-Za-z]++_")
_SUFFIX = re.compile(r"(?:s|_t|_fn|_anchor|_label|_TYPE|_EXT)$")  # of a plural, a typedef or an AsciiDoc attribute
_PLACEHOLDER = re.compile(r"[XT]|(?<=_)x|[Nnx](?![a-z])")
_INCLUDE_GUARD = re.compile(r"_H(?:PP|XX)?$")
_COMMON_PREFIXES = {"get", "set", "is", "has", "max", "min", "num", "src", "dst", "in", "out", "p", "m"}


class NameSuggestion(NamedTuple):
    names: list[str]
    is_slip: bool  # of the keyboard. Otherwise a whole word of the name is wrong, missing or too many


def parts_of(name: str) -> tuple[str, ...]:
    return tuple(part.lower() for part in _PART.findall(name))


class ApiNames:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._uses = checkout.word_counts
        self._declared = frozenset(name.strip("_") for name in checkout.declared)

    def meant_by(self, name: str) -> NameSuggestion | None:
        """Return the names that this one may be meant for, or None if it seems right."""
        if len(name) < MIN_LENGTH or _INCLUDE_GUARD.search(name):
            return None
        meant = self._suggestion(name)
        return None if meant and (self._is_pattern(name) or self._is_built(name)) else meant

    def _is_built(self, name: str) -> bool:
        """Return whether the project's own code has the name. The docs must then follow it, misspelt or not."""
        headers = (file for file in self._checkout.files_named(*HEADER_SUFFIXES) if file.is_program)
        return name in self._declared and any(name in declarations_of(file).names for file in headers)

    def _suggestion(self, name: str) -> NameSuggestion | None:
        if self._uses[name] <= MAX_USES and (near := self._misspelt(name) or self._joined_otherwise(name)):
            return NameSuggestion(near, is_slip=True)
        if name in self._declared or _prefix(name) not in self._families:
            return None
        meant = self._near_in_family(name)
        return meant if meant and not self._is_defined_by_docs(name) else None

    def _is_pattern(self, name: str) -> bool:
        """Return whether a letter stands for each of several, as in `blas_Xgemm` and `floatn`."""
        if re.search("[a-z]_X[a-z]|XXX|Xxx|_foo|Foo|[a-z]_[A-Z]{3,}_[a-z]", name):
            return True
        for letter in _PLACEHOLDER.finditer(name):
            head, tail = name[: letter.start()], name[letter.end() :]
            fits = re.compile(rf"{head}(?:[a-zA-Z]|\d++){tail}").fullmatch
            if sum(other != name for other in filter(fits, self._established)) > 1:
                return True
        return False

    def _misspelt(self, name: str) -> list[str]:
        """Return the names that differ in one part, where this name's part is no word and is rare."""
        parts = parts_of(name)
        rare = [part for part in parts if len(part) > 2 and part.isalpha() and self._part_uses[part] <= MAX_USES]
        odd = [part for part in rare if len(part) == 3 or not frequency(part)]
        if len(odd) != 1:
            return []
        slips = 1 if len(odd[0]) < 9 else 2
        lengths = range(len(name) - slips, len(name) + slips + 1)
        near = nearest(name, [other for length in lengths for other in self._by_length.get(length, ())], slips)
        near = [other for other in near if _style(other) == _style(name)]
        return near if len(near) < 3 and any(self._is_slip(name, odd[0], other) for other in near) else []

    def _is_slip(self, name: str, odd: str, other: str) -> bool:
        changed = _changed_part(parts_of(name), parts_of(other))
        if not changed or changed[0] != odd or len(right := changed[1]) < 3:
            return False
        if self._part_uses[right] < MIN_MAJORITY * self._part_uses[odd]:
            return False
        if odd == name and (self._part_uses[right] < MIN_USES_OF_A_WORD or self._uses[name] > 1):
            return False
        has_another_letter = len(odd) == len(right) and Hamming.distance(odd, right) == 1
        if has_another_letter and not frequency(right) and other not in self._declared:
            return False  # one abbreviation beside another
        if odd[1:] == right:
            return False  # a letter in front makes another name, as `ssize` and `ubyte`
        if odd[0] != right[0] or odd.startswith(right) or right.startswith(odd) or _may_be_abbreviation(odd, right):
            # Such a change often makes another name, as `cbegin` or `rgba`, so it takes more to be sure.
            is_alone = self._part_uses[odd] <= 2 and name not in self._declared and other in self._declared
            return is_alone and len(parts_of(name)) > 1 and bool(frequency(right)) and odd != f"{right}s"
        return name not in self._declared or bool(frequency(right))

    def _joined_otherwise(self, name: str) -> list[str]:
        """Return the name that differs only in an underscore or a capital, as `subgroup_size` and `sub_group_size`."""
        if "_" not in name or name in self._declared:
            return []
        others = self._by_letters.get(_letters(name), [])
        near = (other for other in others if "_" in other and OSA.distance(name, other) == 1 and other[0] == name[0])
        return [other for other in near if self._uses[other] >= MIN_MAJORITY * self._uses[name]]

    def _near_in_family(self, name: str) -> NameSuggestion | None:
        """For a name that has the API's prefix and is not declared."""
        family = self._families[_prefix(name)]
        is_stem = any(other.startswith(name) and other[len(name)] in "_123" for other in family)
        is_stem = is_stem or sum(other.startswith(name) and other[len(name)].isupper() for other in family) > 2
        if is_stem or _SUFFIX.sub("", name) in self._declared:
            return None
        parts = parts_of(name)
        near = [other for other in nearest(name, family, 1 if len(name) < 16 else 2) if digits(other) == digits(name)]
        if near and not any(_differs_by_a_word(parts, parts_of(other)) for other in near):
            return NameSuggestion(near, is_slip=True) if len(self._uses_by_file(name)) <= MAX_FILES else None
        relatives = [
            other
            for prefix, names in self._families.items()
            if prefix[:2].lower() == name[:2].lower()
            for other in names
        ]
        near = [other for other in nearest(name, relatives, len(name) // 4) if digits(other) == digits(name)]
        if name.isupper() and not self._checkout.registry.names:
            return None  # it may be a variable of the environment or of the build, which no header has
        near = [other for other in near if other.isupper() == name.isupper()]
        near = [other for other in near if _is_longer_or_shorter(parts, parts_of(other))]
        if not near or len(parts) < 3 or sum(map(bool, self._uses_by_file(name).values())) > 1:
            return None  # where several pages agree on a name, it may be declared in a header that we lack
        return NameSuggestion(near, is_slip=False)

    def _is_defined_by_docs(self, name: str) -> bool:
        """Return whether an example declares the name, or the docs give it an anchor, an attribute or a heading."""
        a_type = r"\b(?:void|bool|auto|\w*int|\w+_t|typedef \w+)[ *&]++"
        before = rf"#define |\bstruct _?|\benum |\[\[|\n:|\n=+ |\(\*|{a_type}"
        definition = re.compile(rf"(?:{before}){name}\b|\b{name} ?=[^=]|\}} {name};")
        return any(
            definition.search(file.text, max(use.start() - 30, 0), use.end() + 3)
            for file, uses in self._uses_by_file(name).items()
            for use in uses
        )

    def _uses_by_file(self, name: str) -> dict[DocFile, list[re.Match[str]]]:
        whole = re.compile(rf"{name}(?![^\W_]|_\w)")
        return {file: list(whole.finditer(file.text)) for file in self._checkout.docs.values() if name in file.text}

    @cached_property
    def _families(self) -> dict[str, list[str]]:
        """The declared names by prefix, for each prefix whose names the headers define, with few more in the docs.

        Headers also use the names of other APIs, as HIP's do CUDA's, and then most of that API is unknown to us.
        """
        families = defaultdict(list)
        for name in self._declared:
            families[_prefix(name)].append(name)
        large = {prefix: names for prefix, names in families.items() if len(names) >= MIN_FAMILY and _is_brand(prefix)}
        undeclared = (name for name in self._uses.keys() - self._declared if name.startswith(tuple(large)))
        strangers = Counter(_prefix(name) for name in undeclared if _SUFFIX.sub("", name) not in self._declared)
        own = Counter(_prefix(name.strip("_")) for name in self._checkout.defined) if large else Counter()
        return {
            prefix: names
            for prefix, names in large.items()
            if strangers[prefix] < len(names) and own[prefix] >= MIN_OWN_SHARE * len(names)
        }

    @cached_property
    def _established(self) -> list[str]:
        return list(self._declared.union(name for name, uses in self._uses.items() if uses > 1))

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        return {length: list(names) for length, names in groupby(sorted(self._established, key=len), len)}

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self._established:
            if "_" in name and "__" not in name:
                names[_letters(name)].append(name)
        return names

    @cached_property
    def _part_uses(self) -> Counter[str]:
        """How often each part stands in the docs, by itself or in a name. A declaration counts as a use."""
        uses = Counter(map(str.lower, _PART.findall(" ".join(self._declared - self._uses.keys()))))
        for name, count in self._uses.items():
            for part in _PART.findall(name):
                uses[part.lower()] += count
        return uses


def _prefix(name: str) -> str:
    prefix = _PREFIX.match(name)
    return prefix[0] if prefix else ""


def _is_brand(prefix: str) -> bool:
    word = prefix.rstrip("_").lower()
    return len(word) > 1 and word not in _COMMON_PREFIXES and (len(word) < 4 or frequency(word) < MAX_BRAND_FREQUENCY)


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def _style(name: str) -> tuple[bool, bool, str]:
    return name[0].isupper(), name.isupper(), digits(name)


def _may_be_abbreviation(odd: str, right: str) -> bool:
    """Return whether a part is so short, or ends so differently, that it may stand for something else."""
    return len(odd) == 3 or odd[:-1] == right[:-1] or (len(odd) == 4 and not frequency(right))


def _changed_part(parts: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, str] | None:
    changed = [pair for pair in zip(parts, other, strict=False) if pair[0] != pair[1]]
    return changed[0] if len(parts) == len(other) and len(changed) == 1 else None


def _is_longer_or_shorter(parts: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Return whether a name has a word more or less, or a longer form of one, as “malloc” or “shareable”.

    One word for another mostly makes a new name on an old pattern, as an extension does.
    """
    if changed := _changed_part(parts, other):
        short, long = sorted(changed, key=len)
        return short[:4] in long
    return OSA.distance(parts, other) == 1


def _differs_by_a_word(parts: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Return whether one name has a short word where the other has another or none, as with “get” and “set”."""
    if not (changed := _changed_part(parts, other)):
        return len(parts) != len(other) and "".join(parts) != "".join(other)
    wrong, right = changed
    if len(wrong) == 1 or (wrong[1:] == right[1:] and len(wrong) < 5):
        return True
    is_word = len(wrong) < 3 or (len(wrong) == 3 and (wrong[0] != right[0] or bool(frequency(wrong))))
    return is_word and not wrong.startswith(right) and not right.startswith(wrong)
