#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void)
{
    int secret, guess, count = 0;
    srand(time(NULL));
    secret = rand() % 100 + 1;
    do {
        printf("Guess: ");
        scanf("%d", &guess);
        count++;
        if (guess != secret)
            puts(guess < secret ? "Too low" : "Too high");
    } while (guess != secret);
    printf("Correct! Guesses: %d\n", count);
    return 0;
}
