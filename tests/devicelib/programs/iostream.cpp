#include <iomanip>
#include <iostream>
#include <sstream>

int main() {
  std::istringstream in("17 2.5 word");
  int whole;
  double real;
  std::string word;
  in >> whole >> real >> word;
  std::ostringstream out;
  out << std::hex << std::showbase << whole << ' ' << std::setw(8) << std::setfill('.') << word;
  std::cout << out.str() << ' ' << std::fixed << std::setprecision(3) << real << ' '
            << std::boolalpha << in.eof() << std::endl;
}
