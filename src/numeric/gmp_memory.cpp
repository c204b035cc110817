#include "numeric/gmp_memory.hpp"

#include <gmp.h>

#include <cstdlib>
#include <new>

namespace attest {
namespace {

// GMP does not expect an exception. It may free a result's limbs just before it asks for more, and
// the result's destructor would then free them again. So that one block is not freed twice.
thread_local void* last_freed = nullptr;
thread_local void* maybe_dangling = nullptr;

void* or_throw(void* block) {
  if (block != nullptr) return block;
  maybe_dangling = last_freed;
  throw std::bad_alloc();
}

void* allocate_limbs(std::size_t size) {
  void* block = or_throw(std::malloc(size));
  last_freed = nullptr;
  return block;
}

void* reallocate_limbs(void* block, std::size_t /*old_size*/, std::size_t size) {
  return or_throw(std::realloc(block, size));
}

void free_limbs(void* block, std::size_t /*size*/) {
  if (block == maybe_dangling) {
    maybe_dangling = nullptr;
    return;
  }
  last_freed = block;
  std::free(block);
}

struct GmpAllocator {
  GmpAllocator() { mp_get_memory_functions(&allocate, &reallocate, &release); }

  decltype(&allocate_limbs) allocate = nullptr;
  decltype(&reallocate_limbs) reallocate = nullptr;
  decltype(&free_limbs) release = nullptr;
};

}  // namespace

void throw_when_gmp_runs_out() {
  const GmpAllocator found;
  mp_set_memory_functions(nullptr, nullptr, nullptr);  // the only way to learn GMP's own
  if (found.allocate == GmpAllocator().allocate) {
    mp_set_memory_functions(allocate_limbs, reallocate_limbs, free_limbs);  // malloc, as before
  } else {
    mp_set_memory_functions(found.allocate, found.reallocate, found.release);
  }
}

}  // namespace attest
