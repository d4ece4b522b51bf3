#include "views/common/text.h"

#include <QCoreApplication>
#include <QFile>
#include <QLocale>
#include <QStringList>

#include "driver/model/shape_text.h"

namespace hone {
namespace {

struct Units {
  Q_DECLARE_TR_FUNCTIONS(Units)
};

QString threeDigits(double value) {
  const int decimals = value >= 100 ? 0 : (value >= 10 ? 1 : 2);
  return QLocale().toString(value, 'f', decimals);
}

}  // namespace

QString toQString(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString pathText(const std::filesystem::path& path) { return QFile::decodeName(path.c_str()); }

std::filesystem::path toPath(const QString& text) { return QFile::encodeName(text).toStdString(); }

QString formatDuration(double seconds) {
  if (seconds >= 1) {
    return Units::tr("%1 s").arg(threeDigits(seconds));
  }
  if (seconds >= 1e-3) {
    return Units::tr("%1 ms").arg(threeDigits(seconds * 1e3));
  }
  return Units::tr("%1 µs").arg(threeDigits(seconds * 1e6));
}

QString formatClock(double seconds) {
  const auto whole = static_cast<qint64>(seconds);
  return QStringLiteral("%1:%2").arg(whole / 60).arg(whole % 60, 2, 10, QChar('0'));
}

QString formatFlops(double flops) {
  if (flops >= 1e9) {
    return Units::tr("%1 G").arg(threeDigits(flops / 1e9));
  }
  if (flops >= 1e6) {
    return Units::tr("%1 M").arg(threeDigits(flops / 1e6));
  }
  if (flops >= 1e3) {
    return Units::tr("%1 k").arg(threeDigits(flops / 1e3));
  }
  return QLocale().toString(flops, 'f', 0);
}

QString formatBytes(int64_t bytes) { return QLocale().formattedDataSize(bytes, 1); }

QString formatShape(const TensorType& type, const NamesOfSymbols& names) {
  QStringList extents;
  for (const Expr& size : type.shape) {
    const QString text = toQString(dimensionText(size, names)).simplified();
    extents << (size.asInteger() || isSymbol(size) ? text : '(' + text + ')');
  }
  const QString shape = extents.isEmpty() ? Units::tr("scalar") : extents.join(QChar(u'×'));
  return type.dtype == DType::Float32 ? shape : toQString(nameOf(type.dtype)) + '[' + shape + ']';
}

QString plainToolTip(const QString& text) {
  return QStringLiteral("<p style='white-space:pre'>%1</p>").arg(text.toHtmlEscaped());
}

}  // namespace hone
