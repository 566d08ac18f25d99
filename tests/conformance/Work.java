// The program that tests/test_conformance.py runs in each language. A line that a test names has a mark.
public class Work {
    static int total = 0;

    static Object echo(Object value) { return value; }

    static int down(int n) { // DOWN
        return n == 0 ? 0 : 1 + down(n - 1); // AGAIN
    }

    static void clear(int[] items) { items[0] = 0; }

    static int count() { return ++total; }

    static void shout(String text) { System.out.print(text + "\n"); }

    static int divide(int a, int b) {
        return a / b; // DIVIDE
    }

    static void stuck(int n) {
        while (n > 0) { // STUCK
        }
    }

    static void leave() { System.exit(0); }
}

class Box {
    int item;

    Box(int item) { this.item = item; }

    int share(int parts) { return item / parts; }
}
