// File streams, std::filesystem and entropy.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <set>

namespace fs = std::filesystem;

int main() {
  fs::create_directories("tree/below");
  std::ofstream("tree/below/numbers.txt") << 12 << ' ' << 3.5 << "\nthe rest\n";
  std::ifstream in("tree/below/numbers.txt");
  int whole;
  double part;
  std::string line;
  std::getline(in >> whole >> part >> std::ws, line);
  std::cout << whole << part << line << in.tellg() << !std::ifstream("absent") << '\n';

  fs::copy_file("tree/below/numbers.txt", "tree/copy");
  std::set<fs::path> found;
  for (auto &entry : fs::recursive_directory_iterator("tree")) found.insert(entry);
  for (auto &path : found) std::cout << path << fs::is_directory(path) << '\n';
  std::error_code error;
  fs::rename("absent", "tree", error);
  std::cout << fs::file_size("tree/copy") << ' ' << error.value() << ' '
            << fs::relative(fs::canonical("tree/below/../copy")) << fs::remove_all("tree") << '\n';

  std::random_device entropy;
  std::cout << (std::set{entropy(), entropy(), entropy()}.size() > 1) << '\n';
}
