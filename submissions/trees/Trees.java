public class Trees {
    static int height(Tree t) {
        int deepest = -1;
        for (Tree branch : t.branches) deepest = Math.max(deepest, height(branch));
        return deepest + 1;
    }

    static Tree mirror(Tree t) {
        Tree result = new Tree(t.label);
        for (Tree branch : t.branches) result.branches.add(0, mirror(branch));
        return result;
    }
}
