#include <cstdio>
#include <exception>

#include "tests/stock/prober.hpp"

int main() {
    try {
        weft::stock::Prober prober;
        weft::stock::ask_everything(prober);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "sa_probe: %s\n", error.what());
        return 1;
    }
}
