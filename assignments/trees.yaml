# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Trees
  ko: 트리
statement:
  en: |
    A Tree has a `label` and a list of `branches`, each of which is a Tree.
    A leaf has no branches. Write each function with recursion.
  ko: |
    Tree에는 `label`과 `branches` 리스트가 있고, 각 가지도 Tree입니다.
    잎에는 가지가 없습니다. 각 함수를 재귀로 작성하세요.

given:
  tree.py: |
    class Tree:
        def __init__(self, label, branches=()):
            self.label = label
            self.branches = list(branches)
  Tree.java: |
    import java.util.ArrayList;
    import java.util.List;

    class Tree {
        int label;
        List<Tree> branches;

        Tree(int label) { this(label, List.of()); }
        Tree(int label, List<Tree> branches) { this.label = label; this.branches = new ArrayList<>(branches); }
    }

types:
  height: {parameters: {t: Tree}, returns: int}
  mirror: {parameters: {t: Tree}, returns: Tree}

recursion: true
questions:
  - name: height
    points: 50
    statement:
      en: |
        `height(t)` returns the number of steps from the root down to its furthest leaf.
      ko: |
        `height(t)`는 뿌리에서 가장 먼 잎까지 내려가는 걸음 수를 반환합니다.
    cases:
      - call: height(Tree(4))
      - call: height(Tree(4, [Tree(2)]))
      - call: height(Tree(4, [Tree(2), Tree(5, [Tree(1, [Tree(8)])]), Tree(3)]))
      - call: height(t)
        hidden: true
        generate: {seed: 1, count: 3, values: {t: "tree(Tree, list(int(0, 9), int(6, 20)))"}}
  - name: mirror
    points: 50
    statement:
      en: |
        `mirror(t)` returns a tree like t, with the branches of every node in the opposite order.
      ko: |
        `mirror(t)`는 t와 같되 모든 노드의 가지 순서가 거꾸로인 트리를 반환합니다.
    cases:
      - call: mirror(Tree(4))
      - call: mirror(Tree(4, [Tree(2), Tree(5)]))
      - call: mirror(Tree(4, [Tree(2), Tree(5, [Tree(1, [Tree(8), Tree(9)]), Tree(3)])]))
      - call: mirror(t)
        hidden: true
        generate: {seed: 2, count: 3, values: {t: "tree(Tree, list(int(0, 9), int(6, 20)))"}}
