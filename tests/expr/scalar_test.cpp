#include "expr/scalar.h"

#include <QTest>
#include <random>

#include "expr/parser.h"
#include "expr/symbol.h"
#include "expr/text.h"
#include "support/error.h"

using namespace hone;

namespace {

// A tensor's name is its type.
Expr parse(const std::string& text) {
  Parser parser(text, [](const std::string& name) { return dtypeNamed(name).value_or(DType::Float32); },
                {{"$0", 128}, {"$12", 1}});
  Expr result = parser.expression();
  parser.requireEnd();
  return result;
}

}  // namespace

class ScalarTest : public QObject {
  Q_OBJECT

 private slots:
  void constantsFold_data() {
    QTest::addColumn<QString>("value");
    for (const auto& [text, value] : std::initializer_list<std::pair<const char*, const char*>>{
             {"-1u64", "18446744073709551615u64"},
             {"-1u64 / 2u64", "9223372036854775807u64"},
             {"-1u64 % 10u64", "5u64"},
             {"1u64 < -1u64", "true"},
             {"max(1u64, -2u64)", "18446744073709551614u64"},
             {"f64(-1u64)", "1.8446744073709552e+19f64"},
             {"u64(1e19f64)", "10000000000000000000u64"},
             {"u64(1e30)", "18446744073709551615u64"},
             {"u64(-5.0)", "0u64"},
             {"shift_right(-1u64, 63u64)", "1u64"},
             {"shift_right(-8i8, 100i8)", "-1i8"},
             {"shift_right(8i8, -1i8)", "0i8"},
             {"shift_left(3i8, 6i8)", "-64i8"},
             {"shift_left(1u32, 32u32)", "0u32"},
             {"bit_xor(5u8, -1)", "250u8"},
             {"2048.0f16 + 1.0f16", "2048.0f16"},
             {"2050.0f16 + 1.0f16", "2052.0f16"},
             {"f16(65519.0)", "65504.0f16"},
             {"f16(65520.0)", "f16(inf)"},
             {"f16(1.0004882813f64)", "1.0009766f16"},
             {"bf16(257.0)", "256.0bf16"},
             {"bf16(259.0)", "260.0bf16"},
             {"bf16(257.0000001f64)", "258.0bf16"},
             {"bf16(16842753)", "16908288.0bf16"},
             {"bf16(3.4e38)", "bf16(inf)"},
             {"to_bits(bf16(5e-41))", "1u16"},
             {"bf16(from_bits(2143354881u32))", "bf16(from_bits(2143354880u32))"},
             {"to_bits(-2.0f16)", "49152u16"},
             {"from_bits(1065353216u32)", "1.0"},
         }) {
      QTest::newRow(text) << value;
    }
  }

  void constantsFold() {
    QFETCH(QString, value);
    QCOMPARE(QString::fromStdString(toText(parse(QTest::currentDataTag()))), value);
    QVERIFY(parse(value.toStdString()) == parse(QTest::currentDataTag()));
  }

  void symbolsReadBack() {
    const Expr size = floorDiv(symbol(0, 128) * symbol(12, 1) + 3, 4);
    QVERIFY(parse(toText(size)) == size);
    for (const char* text : {"$", "$1", "$0@128", "$a", "$99999999999"}) {
      QVERIFY_THROWS_EXCEPTION(UserError, parse(text));
    }
  }

  void symbolsAreRenamedButNotNamesThatLookLikeThem() {
    const auto inBrackets = [](const std::string& name) { return "<" + name + ">"; };
    QCOMPARE(renameSymbols("$0 of [$12, -$3] in '$1', a$2, $4b, $ and $5", inBrackets).c_str(),
             "<$0> of [<$12>, -<$3>] in '$1', a$2, $4b, $ and <$5>");
  }

  void anyTextIsRefusedOrReadsBack() {
    const std::vector<std::string> leaves{"x",
                                          "$0",
                                          "f32[x]",
                                          "f16[x]",
                                          "f64[0]",
                                          "u64[x]",
                                          "i8[x]",
                                          "bool[x]",
                                          "0",
                                          "1",
                                          "300u8",
                                          "0.1",
                                          "0.1f16",
                                          "1e-45",
                                          "1e300f64",
                                          "inf",
                                          "nan",
                                          "true",
                                          "9223372036854775808"};
    const std::vector<std::string> forms{"-#",
                                         "!#",
                                         "(#)",
                                         "# + #",
                                         "# * #",
                                         "# / #",
                                         "# // #",
                                         "# % #",
                                         "# < #",
                                         "# != #",
                                         "# && #",
                                         "f16(#)",
                                         "u64(#)",
                                         "f32(#)",
                                         "erf(#)",
                                         "to_bits(#)",
                                         "from_bits(#)",
                                         "shift_left(#, #)",
                                         "min(#, #)",
                                         "select(#, #, #)",
                                         "f32[#]",
                                         "#)",
                                         "#e"};
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < 20000; ++round) {
      std::string text = "#";
      for (size_t growth = random() % 5; text.find('#') != std::string::npos; growth -= growth > 0 ? 1 : 0) {
        const std::vector<std::string>& choices = growth > 0 ? forms : leaves;
        text.replace(random() % 2 == 0 ? text.find('#') : text.rfind('#'), 1,
                     choices[random() % choices.size()]);
      }
      Expr expr;
      try {
        expr = parse(text);
      } catch (const UserError&) {
        continue;
      }
      ++accepted;
      QVERIFY2(parse(toText(expr)) == expr, text.c_str());
    }
    QVERIFY(accepted > 5000);
  }
};

QTEST_GUILESS_MAIN(ScalarTest)
#include "scalar_test.moc"
