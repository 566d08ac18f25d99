def factorial(n, product=1):
    return product if n < 2 else factorial(n - 1, product * n)


print(factorial(int(input("n? "))))
