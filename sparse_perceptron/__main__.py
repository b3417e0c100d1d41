from sparse_perceptron.cli import main

main()
