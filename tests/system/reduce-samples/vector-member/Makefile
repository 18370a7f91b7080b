# GCC 12's vectorizer miscompiles a method that reads a std::vector (GCC 111764).
CXX = g++-12
CXXFLAGS = -O3
OBJECTS = main.o ledger.o
program: $(OBJECTS)
	$(CXX) $(CXXFLAGS) $(OBJECTS) -o $@
clean:
	rm -f program $(OBJECTS)
