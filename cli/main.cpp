#include "program.hpp"

#include <iostream>

namespace stridewise::cli {
namespace {

struct dispatch {
  int operator()(const answer& reply) const { return print(reply); }

  template <class Request>
  int operator()(const Request& request) const {
    carry_out(request);
    return 0;
  }
};

}  // namespace
}  // namespace stridewise::cli

int main(int argc, char** argv) {
  namespace cli = stridewise::cli;
  return cli::run_program("stridewise", std::cerr, [&] {
    return std::visit(cli::dispatch{}, cli::parse_command(argc, argv));
  });
}
