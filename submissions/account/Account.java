import java.util.ArrayList;
import java.util.List;

public class Account {
    private int money;
    private final List<Integer> changes = new ArrayList<>();

    public Account(int start) { money = start; }

    public void deposit(int amount) {
        money += amount;
        changes.add(amount);
    }

    public void withdraw(int amount) {
        if (amount > money) throw new IllegalArgumentException("too little money");
        deposit(-amount);
    }

    public int balance() { return money; }

    public List<Integer> history() { return changes; }
}
