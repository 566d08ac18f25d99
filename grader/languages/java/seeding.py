"""Points a class file's uses of the JDK's random generators at the seeded ones in harness/Chance.java.

A class file says exactly which method a call means, whatever the source called it, and libraries have no source.
Each change keeps the length of the code, so nothing else in the file has to move.
"""

import re
import struct

CHANCE, SEEDED = b"grader_harness/Chance", b"grader_harness/Seeded"
STATIC_METHODS = (
    b"java/lang/Math.random()D",
    b"java/lang/StrictMath.random()D",
    b"java/util/Collections.shuffle(Ljava/util/List;)V",
    b"java/security/SecureRandom.getInstanceStrong()Ljava/security/SecureRandom;",
    b"java/util/UUID.randomUUID()Ljava/util/UUID;",
    b"java/util/random/RandomGenerator.getDefault()Ljava/util/random/RandomGenerator;",
    b"java/util/random/RandomGenerator.of(Ljava/lang/String;)Ljava/util/random/RandomGenerator;",
)
GENERATORS = (b"java/util/Random", b"java/util/SplittableRandom", b"java/security/SecureRandom")
CLOCKS = (b"java/lang/System.currentTimeMillis()J", b"java/lang/System.nanoTime()J")
LOCAL_RANDOM = (b"java/util/concurrent/ThreadLocalRandom", b"grader_harness/LocalRandom")

# The tags of constants and the instructions, from chapters 4 and 6 of the JVM's specification.
TEXT, CLASS, METHOD, INTERFACE_METHOD, NAME_AND_TYPE, HANDLE = 1, 7, 10, 11, 12, 15
WIDE = (5, 6)
SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}
NOP, DUP, INVOKE_VIRTUAL, INVOKE_SPECIAL, INVOKE_STATIC, NEW = b"\x00", b"\x59", b"\xb6", b"\xb7", b"\xb8", b"\xbb"
HANDLE_OF_STATIC, HANDLE_OF_CONSTRUCTOR = b"\x06", b"\x08"
KEPT_AS_SEED = rb"\xb3(?P<field>..)\xbb..\x59\xb2(?P=field)"
"""Stores a static field, and at once makes an object from it: `seed = ...; random = new Random(seed)`."""
AN_INT, REMAINDER = rb"[\x05-\x08\x1a-\x1d]|[\x10\x12\x15].|[\x11\xb2]..", b"\x70"
"""The instructions that load a constant or a variable, and the one for `%`."""
MOST_CONSTANTS = 65_000


class _Constants:
    """A class file's constant pool. Each entry is its tag and its bytes."""

    def __init__(self, code: bytes) -> None:
        self.entries = [(0, b"")]
        self.end = 10
        while len(self.entries) < int.from_bytes(code[8:10], "big"):
            tag, start = code[self.end], self.end + 1
            size = SIZES.get(tag, 0)
            if tag == TEXT:
                start, size = start + 2, int.from_bytes(code[start : start + 2], "big")
            self.end = start + size
            self.entries += [(tag, code[start : self.end]), *([(0, b"")] if tag in WIDE else [])]

    def text(self, reference: bytes) -> bytes:
        """What an entry spells out, such as `java/lang/Math.random()D`."""
        tag, body = self.entries[int.from_bytes(reference, "big")]
        if tag == TEXT:
            return body
        parts = [self.text(body[start : start + 2]) for start in range(0, len(body), 2)]
        return (b"" if tag == NAME_AND_TYPE else b".").join(parts)

    def methods(self) -> dict[bytes, bytes]:
        """Maps each method that the class uses to the two bytes that refer to it."""
        found = (index for index, (tag, _body) in enumerate(self.entries) if tag in (METHOD, INTERFACE_METHOD))
        return {self.text(reference): reference for reference in (index.to_bytes(2, "big") for index in found)}

    def body(self, reference: bytes) -> bytes:
        return self.entries[int.from_bytes(reference, "big")][1]

    def add(self, tag: int, body: bytes) -> bytes:
        self.entries.append((tag, body))
        return struct.pack(">H", len(self.entries) - 1)

    def stand_in(self, name: bytes, descriptor: bytes) -> bytes:
        """Adds a method of Chance."""
        member = self.add(NAME_AND_TYPE, self.add(TEXT, name) + self.add(TEXT, descriptor))
        return self.add(METHOD, self.add(CLASS, self.add(TEXT, CHANCE)) + member)

    def written(self) -> bytes:
        parts = [struct.pack(">H", len(self.entries))]
        for tag, body in self.entries:
            if tag == TEXT:
                renamed = body.replace(*LOCAL_RANDOM)
                parts.append(struct.pack(">BH", tag, len(renamed)) + renamed)
            elif tag:
                parts.append(bytes([tag]) + body)
        return b"".join(parts)


def seeded(code: bytes) -> bytes:
    """The class file with its chance taken from Chance."""
    if not re.search(rb"andom|shuffle", code) or int.from_bytes(code[8:10], "big") > MOST_CONSTANTS:
        return code
    constants = _Constants(code)
    methods, rest = constants.methods(), code[constants.end :]
    for reference in (methods[name] for name in STATIC_METHODS if name in methods):
        owner = constants.add(CLASS, constants.add(TEXT, CHANCE))
        constants.entries[int.from_bytes(reference, "big")] = METHOD, owner + constants.body(reference)[2:]
    for generator in GENERATORS:
        if constructor := methods.get(generator + b".<init>()V"):
            factory = constants.stand_in(b"new" + generator.rpartition(b"/")[2], b"()L%b;" % generator)
            creation = NEW + constants.body(constructor)[:2] + DUP + INVOKE_SPECIAL + constructor
            rest = rest.replace(creation, INVOKE_STATIC + factory + 4 * NOP)
            handle = HANDLE, HANDLE_OF_CONSTRUCTOR + constructor  # as in `Random::new`
            if handle in constants.entries:
                constants.entries[constants.entries.index(handle)] = HANDLE, HANDLE_OF_STATIC + factory
    rest = _without_clock_seeds(constants, methods, _with_ranges(constants, methods, rest))
    if constants.text(rest[4:6]) != GENERATORS[0]:  # a subclass calls the constructor as `super`
        rest = _with_seeds_examined(constants, methods, rest)
    return code[:8] + constants.written() + rest


def _with_ranges(constants: _Constants, methods: dict[bytes, bytes], rest: bytes) -> bytes:
    """Turns `Math.abs(random.nextInt()) % n` and `Math.abs(random.nextInt() % n)` into draws from a range."""
    draw, size = methods.get(GENERATORS[0] + b".nextInt()I"), methods.get(b"java/lang/Math.abs(I)I")
    if not draw or not size:
        return rest
    draw, size = re.escape(INVOKE_VIRTUAL + draw), re.escape(INVOKE_STATIC + size)
    below = INVOKE_STATIC + constants.stand_in(b"below", b"(L%b;I)I" % GENERATORS[0]) + 4 * NOP
    pattern = b"%b(?:%b(%b)%b|(%b)%b%b)" % (draw, size, AN_INT, REMAINDER, AN_INT, REMAINDER, size)
    return re.sub(pattern, lambda found: (found[1] or found[2]) + below, rest, flags=re.DOTALL)


def _with_seeds_examined(constants: _Constants, methods: dict[bytes, bytes], rest: bytes) -> bytes:
    """Each `new Random` that is left has a seed. Only as it runs can one tell whether that came from the clock."""
    if not (constructor := methods.get(GENERATORS[0] + b".<init>(J)V")):
        return rest
    body, owner = constants.body(constructor), constants.add(CLASS, constants.add(TEXT, SEEDED))
    constants.entries[int.from_bytes(constructor, "big")] = METHOD, owner + body[2:]
    return rest.replace(NEW + body[:2] + DUP, NEW + owner + DUP)


def _without_clock_seeds(constants: _Constants, methods: dict[bytes, bytes], rest: bytes) -> bytes:
    """Replaces a clock that is read only for a seed."""
    takers = {b".<init>(J)V": INVOKE_SPECIAL, b".setSeed(J)V": INVOKE_VIRTUAL}
    calls = [
        re.escape(instruction + methods[generator + taker])
        for generator in GENERATORS
        for taker, instruction in takers.items()
        if generator + taker in methods
    ]
    for clock in (methods[name] for name in CLOCKS if name in methods and calls):
        pattern = re.escape(INVOKE_STATIC + clock) + b"(?=(?:%b)?(?:%b))" % (KEPT_AS_SEED, b"|".join(calls))
        if constructor := methods.get(GENERATORS[0] + b".<init>(J)V"):  # then it is as unseeded as `new Random()`
            creation = (
                NEW + constants.body(constructor)[:2] + DUP + INVOKE_STATIC + clock + INVOKE_SPECIAL + constructor
            )
            factory = constants.stand_in(b"newRandom", b"()L%b;" % GENERATORS[0])
            rest = rest.replace(creation, INVOKE_STATIC + factory + 7 * NOP)
        call = INVOKE_STATIC + constants.stand_in(b"seed", b"()J")
        rest = re.sub(pattern, call.replace(b"\\", b"\\\\"), rest, flags=re.DOTALL)
    return rest
