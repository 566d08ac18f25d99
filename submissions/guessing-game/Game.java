import java.util.Random;
import java.util.Scanner;

public class Game {
    public static void main(String[] args) {
        int secret = new Random().nextInt(100) + 1;
        Scanner in = new Scanner(System.in);
        for (int count = 1; ; count++) {
            System.out.print("Guess: ");
            int guess = in.nextInt();
            if (guess == secret) {
                System.out.println("Correct! Guesses: " + count);
                return;
            }
            System.out.println(guess < secret ? "Too low" : "Too high");
        }
    }
}
