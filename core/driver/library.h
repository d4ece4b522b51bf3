#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernel/tensor.h"

namespace hone {

struct NamedType {
  std::string name;
  TensorType type;
};

// An exported library, loaded and called through its C interface, whatever its prefix, with one session.
class Library {
 public:
  // Throws UserError if the file is not one of Hone's or this CPU cannot run it. 0 threads is every core.
  explicit Library(const std::filesystem::path& file, int threads = 0);
  ~Library();

  const std::vector<NamedType>& inputs() const;
  const std::vector<NamedType>& outputs() const;
  const std::string& target() const;

  // Throws UserError, with the library's message, on a wrong count, type or shape. The results point into the
  // session, and last until the next run.
  std::vector<Tensor> run(std::span<const Tensor> inputs);

 private:
  struct Loaded;
  std::unique_ptr<Loaded> loaded_;
};

}  // namespace hone
