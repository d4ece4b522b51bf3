#pragma once

#include <QCoreApplication>
#include <optional>
#include <string_view>

namespace hone {

struct RunSummary;

// What the window calls the names that the records use. A name that it does not know stands as it is.
struct Labels {
  Q_DECLARE_TR_FUNCTIONS(Labels)

 public:
  static QString costModel(std::string_view name);
  static QString search(std::string_view name);
  static QString failure(std::string_view cause);
  static QString phase(std::string_view name);
  static QString state(const RunSummary& run);
  static QString run(const RunSummary& run);  // Its name, or else its main settings.

  static QString unknown() { return QStringLiteral("–"); }
  static QString number(std::optional<double> value, int decimals);
  static QString ratio(std::optional<double> before, std::optional<double> after);  // "1.25×"
};

}  // namespace hone
