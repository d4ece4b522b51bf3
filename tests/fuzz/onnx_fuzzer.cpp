#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <limits>
#include <random>

#include "fuzz/fuzz.h"
#include "import/convert/import_part.h"
#include "import/onnx/read_model.h"
#include "ops/verify_graph.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// One value in a message. `index` is -1 unless the field is repeated.
struct Place {
  Message* message;
  const FieldDescriptor* field;
  int index;
};

void listPlaces(Message& message, std::vector<Place>& places) {
  const auto& fields = *message.GetReflection();
  std::vector<const FieldDescriptor*> present;
  fields.ListFields(message, &present);
  for (const FieldDescriptor* field : present) {
    const bool repeats = field->is_repeated();
    for (int i = 0; i < (repeats ? fields.FieldSize(message, field) : 1); ++i) {
      places.push_back({&message, field, repeats ? i : -1});
      if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
        listPlaces(*(repeats ? fields.MutableRepeatedMessage(&message, field, i)
                             : fields.MutableMessage(&message, field)),
                   places);
      }
    }
  }
}

int64_t oddInteger(std::mt19937& random) {
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  constexpr std::array<int64_t, 7> kEdges = {kMost,     -kMost - 1, INT32_MAX, INT32_MIN,
                                             1LL << 32, 1 << 20,    1000};
  return random() % 4 == 0 ? kEdges[random() % kEdges.size()] : static_cast<int64_t>(random() % 34) / 2 - 4;
}

std::string textAt(const Place& place) {
  const auto& fields = *place.message->GetReflection();
  return place.index < 0 ? fields.GetString(*place.message, place.field)
                         : fields.GetRepeatedString(*place.message, place.field, place.index);
}

// A name from elsewhere in the model rewires it; other text, and a tensor's bytes, are changed in place.
std::string oddText(const Place& place, const std::vector<Place>& places, std::mt19937& random) {
  const Place& other = places[random() % places.size()];
  if (other.field->type() == FieldDescriptor::TYPE_STRING && place.field->type() == other.field->type()) {
    return textAt(other);
  }
  std::string text = textAt(place);
  if (!text.empty()) {
    LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), text.size(), text.size());
  }
  return text;
}

void change(const std::vector<Place>& places, std::mt19937& random) {
  const Place& place = places[random() % places.size()];
  const auto& [message, field, index] = place;
  const auto& fields = *message->GetReflection();
  const int64_t number = oddInteger(random);
  const bool appends = index >= 0 && random() % 6 == 0;
  if (random() % 6 == 0) {
    index < 0 ? fields.ClearField(message, field) : fields.RemoveLast(message, field);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
    appends     ? fields.AddInt64(message, field, number)
    : index < 0 ? fields.SetInt64(message, field, number)
                : fields.SetRepeatedInt64(message, field, index, number);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32 && index < 0) {
    fields.SetInt32(message, field, static_cast<int32_t>(number));
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    const std::string text = oddText(place, places, random);
    appends     ? fields.AddString(message, field, text)
    : index < 0 ? fields.SetString(message, field, text)
                : fields.SetRepeatedString(message, field, index, text);
  }
}

}  // namespace

// Most changes to bytes break the message's framing and never reach a converter, so most are made to a field.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  std::mt19937 random(seed);
  onnx::ModelProto model;
  std::vector<Place> places;
  if (random() % 4 != 0 && model.ParseFromArray(data, static_cast<int>(size))) {
    listPlaces(model, places);
  }
  if (!places.empty()) {
    change(places, random);
    if (const std::string bytes = model.SerializeAsString(); bytes.size() <= maxSize) {
      return std::ranges::copy(bytes, data).out - data;
    }
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}

void hone::fuzz::read(std::string_view bytes) {
  static const google::protobuf::LogSilencer kSilence;
  // The working folder holds nothing that external data could name.
  const onnx_import::ModelFile file = onnx_import::parseModelFile(std::string(bytes), "model.onnx");
  verify(importPart(file, {}).graph);
}
