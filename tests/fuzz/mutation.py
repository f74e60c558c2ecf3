"""Changing one place in a sample."""

from copy import deepcopy

NUMBERS = [0, 1, -1, 2, 3, 16, 17, 127, 255, 512, 513, 70_000, 2**31 - 1, -(2**31), 2**32, 2**63, 10**400]
NUMBERS += [0.5, -0.5, 1e-9, 1e-45, 1e-320, 1e30, 1e308, float("inf"), float("nan")]
TEXTS = ["", " ", "\n", "\t", "\0", "\ud800", "\u0364", "א", "中", "\U0010ffff", "²", "/", "..", "a" * 300]
OTHERS = [None, True, False, [], {}, [[]], [None], {"": None}]
WINDOW = 64  # bytes that libFuzzer sees at a time, so that the rest of a long file keeps its place


class Mutator:
    def __init__(self, samples, words, mutate_bytes):
        self.parts = [parent[key] for form, tree in samples if form == "tree" for parent, key in places([tree])]
        self.texts = [*TEXTS, *words, *(part for part in self.parts if isinstance(part, str))]
        self.mutate_bytes = mutate_bytes

    def mutated(self, sample, chance):
        form, content = sample
        root = [content]
        found = list(places(root))
        parent, key = chance.choice(found if form == "tree" else found[1:])
        if form == "files" or chance.random() < 0.7:
            parent[key] = self.similar(parent[key], chance)
        else:
            parent[key] = deepcopy(chance.choice(chance.choice([self.parts, self.parts, NUMBERS, TEXTS, OTHERS])))
        return form, root[0]

    def similar(self, value, chance):
        match value:
            case bool() | None:
                return not value
            case int() | float():
                return chance.choice([*NUMBERS, *(value + step for step in (-1, 1, -2, 2, value))])
            case str():
                return self.text(value, chance)
            case bytes():
                return self.binary(value, chance)
            case dict():
                return dict(self.items(list(value.items()), dict, chance))
        return self.items(value, list, chance)

    def items(self, items, kind, chance):
        """Drop an item, repeat one, or take one over from a seed."""
        at, choice = chance.randint(0, len(items)), chance.randrange(3)
        if choice == 0:
            return items[:at] + items[at + 1 :]
        donors = [part for part in self.parts if part and isinstance(part, kind)]
        donor = items if choice == 1 and items else chance.choice(donors or [kind()])
        donor = list(donor.items()) if isinstance(donor, dict) else donor
        new = deepcopy(chance.sample(donor, min(1, len(donor))))
        if kind is dict and choice == 1:
            new = [(self.text(key, chance), value) for key, value in new]
        return items[:at] + new + items[at:]

    def text(self, text, chance):
        at = chance.randint(0, len(text))
        match chance.randrange(5):
            case 0:
                return chance.choice(self.texts)
            case 1:
                return self.binary(text.encode(errors="ignore"), chance).decode(errors="ignore")
            case 2:
                return text[:at] + text[at + chance.randint(1, 4) :]
        return text[:at] + chance.choice(self.texts) + text[at:]

    def binary(self, content, chance):
        at = chance.randrange(len(content) or 1)
        match chance.randrange(10):
            case 0:
                return content[:at]
            case 1:
                return content[:at] + chance.choice(self.texts).encode(errors="surrogatepass") + content[at:]
            case 2 | 3 | 4:
                size = chance.choice([1, 1, 2, 4, 8])
                number = chance.choice([0, 1, -1, 2 ** (8 * size - 1), chance.getrandbits(8 * size)]) % 256**size
                return content[:at] + number.to_bytes(size, "little") + content[at + size :]
            case choice:
                window = content[at : at + WINDOW] or b"\0"
                changed = self.mutate_bytes(window, len(window) + 8)
                if choice > 6:
                    changed = (changed + window[len(changed) :])[: len(window)]
                return content[:at] + changed + content[at + WINDOW :]


def places(node):
    """Each value below a list or dict, as its parent and its key."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])
