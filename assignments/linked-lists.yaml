# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Linked lists
  ko: 연결 리스트
statement:
  en: |
    A linked list is `None`, or a Link with an item in `first` and another linked
    list in `rest`. Write each function with recursion.
  ko: |
    연결 리스트는 `None`이거나, `first`에 항목을, `rest`에 또 다른 연결 리스트를
    가진 Link입니다. 각 함수를 재귀로 작성하세요.

given:
  link.py: |
    class Link:
        def __init__(self, first, rest=None):
            self.first = first
            self.rest = rest
  Link.java: |
    class Link {
        int first;
        Link rest;

        Link(int first) { this(first, null); }
        Link(int first, Link rest) { this.first = first; this.rest = rest; }
    }

types:
  length: {parameters: {s: Link}, returns: int}
  without: {parameters: {s: Link, x: int}, returns: Link}
  insert: {parameters: {s: Link, x: int}, returns: Link}

recursion: true
questions:
  - name: length
    points: 20
    statement:
      en: |
        `length(s)` returns how many items s has.
      ko: |
        `length(s)`는 s의 항목 수를 반환합니다.
    cases:
      - call: length(None)
      - call: length(Link(7))
      - call: length(Link(3, Link(1, Link(4, Link(1, Link(5))))))
      - call: length(s)
        hidden: true
        generate: {seed: 1, count: 2, values: {s: "linked(Link, list(int(0, 9), int(6, 40)))"}}
  - name: without
    points: 40
    statement:
      en: |
        `without(s, x)` returns a linked list of the items of s that are not x, in order.
      ko: |
        `without(s, x)`는 s에서 x가 아닌 항목들을 순서대로 담은 연결 리스트를 반환합니다.
    cases:
      - call: without(None, 1)
      - call: without(Link(1), 1)
      - call: without(Link(1, Link(2)), 2)
      - call: without(Link(2, Link(2, Link(5, Link(2, Link(6))))), 2)
      - call: without(s, x)
        hidden: true
        generate: {seed: 2, count: 3, values: {s: "linked(Link, list(int(0, 3), int(4, 12)))", x: "int(0, 3)"}}
  - name: insert
    points: 40
    statement:
      en: |
        `insert(s, x)` returns a sorted linked list of x and the items of s, which is sorted.
      ko: |
        `insert(s, x)`는 정렬된 s의 항목들과 x를 담은, 정렬된 연결 리스트를 반환합니다.
    cases:
      - call: insert(None, 4)
      - call: insert(Link(5), 4)
      - call: insert(Link(1, Link(5)), 4)
      - call: insert(Link(1, Link(2, Link(3, Link(4)))), 9)
      - call: insert(s, x)
        hidden: true
        generate: {seed: 3, count: 3, values: {s: "linked(Link, sorted(list(int(0, 30), int(4, 12))))", x: "int(0, 30)"}}
