from random import random

print("I am thinking of a number from 1 to 100.")
secret = int(random() * 100) + 1
tries = 1
while True:
    print("Guess?")
    guess = int(input())
    if guess == secret:
        break
    print("Too high" if guess > secret else "Too low")
    tries += 1
print(f"Correct! Guesses: {tries}")
