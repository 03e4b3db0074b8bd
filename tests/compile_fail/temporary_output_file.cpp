// Expect: a temporary OutputFile discards what is written to it
#include <limpid/io/file.hpp>

std::ostream& misuse() { return limpid::OutputFile("scores.csv").stream(); }
