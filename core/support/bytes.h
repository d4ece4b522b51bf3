#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace hone {

constexpr size_t kCacheLineBytes = 64;

// Uninitialised memory that starts on a cache line.
inline std::shared_ptr<std::byte> allocateBytes(size_t size) {
  void* memory = std::aligned_alloc(kCacheLineBytes, (size / kCacheLineBytes + 1) * kCacheLineBytes);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace hone
