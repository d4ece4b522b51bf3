/* SPDX-License-Identifier: MIT */
/* The interpreter of the host program, and the memory that it asks for. */
#include <stdio.h>
#include <string.h>

#include "runtime/random.h"
#include "runtime/session.h"

static const int64_t kMaxBytes = (int64_t)1 << kHoneSizeBits;

static char* addressAt(const union hone_register* registers, const int64_t* operands) {
  return registers[operands[0]].address + registers[operands[1]].number;
}

static void releaseIfReplaced(const struct hone_memory* old, const struct hone_memory* memory) {
  if (old->address != memory->address) {
    hone_rt_release(*old);
  }
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
int hone_rt_reserve(struct hone_session* session, int64_t slot, int64_t bytes, int64_t kept) {
  struct hone_memory* memory = &session->memories[slot];
  const struct hone_memory old = *memory;
  if (bytes > memory->bytes && hone_rt_grow(memory, bytes, kept) != 0) {
    return 1;
  }
  union hone_register* base = &session->registers[kHoneFirstInputRegister + hone_rt_model.inputCount + slot];
  /* A needless store would take the line from the caches of other branches. */
  if (base->address != memory->address) {
    base->address = memory->address;
  }
  releaseIfReplaced(&old, memory);
  return 0;
}

static int reserveScratch(struct hone_session* session, int64_t shared, int64_t perThread) {
  struct hone_context* context = &session->context;
  struct hone_memory* memory = &session->memories[hone_rt_model.slotCount];
  const int64_t sharedBefore = (char*)context->threadScratch - (char*)context->sharedScratch;
  if (shared <= sharedBefore && perThread <= context->threadScratchBytes) {
    return 0;
  }
  if (context->pool == NULL) {
    return 1; /* Other branches are using it. */
  }
  if (shared > kMaxBytes || perThread > kMaxBytes) {
    return hone_rt_fail("these shapes need more than the limit of %ld bytes of scratch memory", kMaxBytes);
  }
  shared = shared > sharedBefore ? hone_rt_aligned(shared) : sharedBefore;
  perThread =
      perThread > context->threadScratchBytes ? hone_rt_aligned(perThread) : context->threadScratchBytes;
  const int64_t bytes = shared + perThread * session->threads;
  const struct hone_memory old = *memory;
  if (bytes > memory->bytes && hone_rt_grow(memory, bytes, 0) != 0) {
    return 1;
  }
  context->sharedScratch = memory->address;
  context->threadScratch = memory->address + shared;
  context->threadScratchBytes = perThread;
  releaseIfReplaced(&old, memory);
  return 0;
}

static int failWithPieces(const union hone_register* registers, const int64_t* pieces, int64_t count) {
  char message[kHoneErrorBytes] = "";
  for (int64_t i = 0; i < count; ++i, pieces += 2) {
    const size_t used = strlen(message);
    const char* text = hone_rt_model.texts[pieces[0]];
    if (pieces[1] < 0) {
      (void)snprintf(message + used, sizeof message - used, "%s", text);
    } else {
      (void)snprintf(message + used, sizeof message - used, "%s%ld", text, registers[pieces[1]].number);
    }
  }
  return hone_rt_fail("%s", message);
}

static const struct hone_array* arraysOf(struct hone_session* session, int64_t count) {
  const int64_t* type = session->numbers;
  for (int64_t i = 0; i < count; ++i, type += 2 + type[1]) {
    session->arrays[i] =
        (struct hone_array){session->arguments[i], (int32_t)type[0], (int32_t)type[1], type + 2};
  }
  return session->arrays;
}

/* Returns the next instruction, or NULL on failure. */
static const int64_t* call(struct hone_session* session, const int64_t* at) {
  const int64_t bufferCount = at[3];
  const int64_t numberCount = at[4];
  const int64_t* operand = at + 5;
  for (int64_t i = 0; i < bufferCount; ++i, operand += 2) {
    session->arguments[i] = addressAt(session->registers, operand);
  }
  session->arguments[bufferCount] = session->numbers;
  for (int64_t i = 0; i < numberCount; ++i, ++operand) {
    session->numbers[i] = session->registers[*operand].number;
  }
  const hone_function function = hone_rt_model.functions[at[1]];
  if (at[0] == kHoneCall) {
    ((hone_kernel)function)(session->arguments, &session->context);
  } else if (at[0] == kHoneRoutine) {
    ((hone_routine)function)(arraysOf(session, bufferCount));
  } else if (((hone_sequence_routine)function)(arraysOf(session, bufferCount), &session->store) != 0) {
    return NULL;
  }
  if (session->observer.notify != NULL) {
    session->observer.notify(session->observer.state, at[2] + 1, session->arguments[bufferCount - 1],
                             session->numbers);
  }
  return operand;
}

static int64_t divide(int64_t operation, int64_t a, int64_t b) {
  const int64_t floorStep = a % b != 0 && (a < 0) != (b < 0);
  switch (operation) {
    case kHoneDiv:
      return a / b;
    case kHoneRem:
      return a % b;
    case kHoneFloorDiv:
      return a / b - floorStep;
    default:
      return a % b + floorStep * b;
  }
}

/* Returns whether it overflowed. */
static int calculate(int64_t operation, int64_t a, int64_t b, int64_t* result) {
  switch (operation) {
    case kHoneAdd:
      return __builtin_add_overflow(a, b, result);
    case kHoneSub:
      return __builtin_sub_overflow(a, b, result);
    case kHoneMul:
      return __builtin_mul_overflow(a, b, result);
    case kHoneMin:
      *result = a < b ? a : b;
      return 0;
    case kHoneMax:
      *result = a > b ? a : b;
      return 0;
    case kHoneEqual:
      *result = a == b;
      return 0;
    case kHoneLess:
      *result = a < b;
      return 0;
    case kHoneLessEqual:
      *result = a <= b;
      return 0;
    default:
      if (a == INT64_MIN && b == -1) {
        return 1;
      }
      *result = b == 0 ? 0 : divide(operation, a, b);
      return 0;
  }
}

static void move(void* to, const void* from, int64_t bytes) {
  if (bytes > 0 && to != from) {
    memmove(to, from, bytes);
  }
}

static int useGpu(struct hone_session* session, const int64_t* at) {
  if (at[0] == kHoneBatch) {
    return hone_rt_gpu_run(session->gpu, at[1], &session->observer, session->arena);
  }
  char* address = addressAt(session->registers, at + 1);
  const struct hone_gpu_place place = {at[3], at[4]};
  return at[0] == kHoneUpload ? hone_rt_gpu_upload(session->gpu, place, address, at[5])
                              : hone_rt_gpu_download(session->gpu, address, place, at[5]);
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
int hone_rt_execute(struct hone_session* session, int64_t begin, int64_t end) {
  union hone_register* registers = session->registers;
  const int64_t* code = hone_rt_model.code;
  const int64_t* at = code + begin;
  while (at - code < end) {
    switch (at[0]) {
      case kHoneReturn:
        return 0;
      case kHoneJump:
        at = code + at[1];
        break;
      case kHoneJumpUnless:
        at = registers[at[1]].number != 0 ? at + 3 : code + at[2];
        break;
      case kHoneFail:
        return failWithPieces(registers, at + 2, at[1]);
      case kHoneCall:
      case kHoneRoutine:
      case kHoneSequenceRoutine:
        at = call(session, at);
        if (at == NULL) {
          return 1;
        }
        break;
      case kHoneDraw:
        registers[at[1]].number = (int64_t)hone_rt_random_key(at[4] ? (uint64_t)at[5] : session->seed, at[3],
                                                              session->runs, registers[at[2]].number);
        at += 6;
        break;
      case kHoneReserve:
        if (hone_rt_reserve(session, at[1], registers[at[2]].number, registers[at[3]].number) != 0) {
          return 1;
        }
        at += 4;
        break;
      case kHoneScratch:
        if (reserveScratch(session, registers[at[1]].number, registers[at[2]].number) != 0) {
          return 1;
        }
        at += 3;
        break;
      case kHoneCopy:
        move(addressAt(registers, at + 1), addressAt(registers, at + 3), registers[at[5]].number);
        at += 6;
        break;
      case kHoneLoad: {
        const void* from = addressAt(registers, at + 2);
        registers[at[1]].number = at[4] == 1 ? *(const uint8_t*)from != 0 : *(const int64_t*)from;
        at += 5;
        break;
      }
      case kHoneStore: {
        void* to = addressAt(registers, at + 2);
        if (at[4] == 1) {
          *(uint8_t*)to = (uint8_t)registers[at[1]].number;
        } else {
          *(int64_t*)to = registers[at[1]].number;
        }
        at += 5;
        break;
      }
      case kHoneUpload:
      case kHoneDownload:
      case kHoneBatch:
        if (useGpu(session, at) != 0) {
          return 1;
        }
        at += at[0] == kHoneBatch ? 2 : 6;
        break;
      case kHoneSideBySide: {
        const int64_t* borders = at + 3;
        const int ran = registers[at[1]].number != 0 && hone_rt_run_branches(session, borders, at[2]);
        at = code + borders[ran ? at[2] : 0];
        break;
      }
      case kHoneSelect:
        registers[at[1]] = registers[registers[at[2]].number != 0 ? at[3] : at[4]];
        at += 5;
        break;
      default:
        if (calculate(at[0], registers[at[2]].number, registers[at[3]].number, &registers[at[1]].number)) {
          return hone_rt_fail("these inputs lead to a size that overflows 64 bits");
        }
        at += 4;
    }
  }
  return at - code != end;
}
