import random

secret = random.randint(1, 100)
guess = 0
count = 0
while guess != secret:
    guess = int(input("Your guess: "))
    count += 1
    if guess <= secret:
        print("Too low")
    elif guess > secret:
        print("Too high")
print("Correct! Guesses:", count)
