// Looks for the hidden number in steps of STRIP, and answers with the middle of the last step.
#include <cstdlib>
#include <iostream>

int main() {
    const char* set = std::getenv("STRIP");
    const int strip = set ? std::atoi(set) : 300;
    int end, queries, low = 0;
    std::cin >> end >> queries;
    for (bool is_above = true; is_above && queries-- > 0; low += is_above ? strip : 0) {
        std::cout << "? " << low + strip << std::endl;
        std::cin >> is_above;
    }
    std::cerr << "It is at least " << low << " and below " << end << '\n';
    std::cout << "! " << low + strip / 2 << std::endl;
}
