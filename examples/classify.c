/* Prints an ImageNet classifier's five best classes for a picture.
 *
 *   convert cat.png -resize 256x256^ -gravity center -extent 224x224 -depth 8 rgb:cat.rgb
 *   hone compile resnet18.onnx -o model.so
 *   cc -I. classify.c ./model.so -o classify && ./classify < cat.rgb
 */
#include <math.h>
#include <stdio.h>

#include "model.h"

enum { kSide = 224, kPixels = kSide * kSide, kFloat = 1 };

int main(void) {
  static const float kMean[] = {0.485F, 0.456F, 0.406F};
  static const float kDeviation[] = {0.229F, 0.224F, 0.225F};
  static unsigned char pixels[kPixels][3];
  static float image[3][kPixels];
  if (fread(pixels, sizeof pixels, 1, stdin) != 1) {
    fprintf(stderr, "expected %d x %d RGB pixels on standard input\n", kSide, kSide);
    return 1;
  }
  for (int channel = 0; channel < 3; ++channel) {
    for (int i = 0; i < kPixels; ++i) {
      image[channel][i] = ((float)pixels[i][channel] / 255 - kMean[channel]) / kDeviation[channel];
    }
  }

  const int64_t shape[] = {1, 3, kSide, kSide};
  const hone_tensor input = {image, kFloat, 4, shape};
  hone_tensor output;
  hone_session* session = hone_create(0);
  if (session == NULL || hone_run(session, &input, 1, &output, 1) != 0) {
    fprintf(stderr, "%s\n", hone_last_error());
    return 1;
  }

  float* scores = output.data;
  for (int place = 0; place < 5; ++place) {
    int best = 0;
    for (int i = 1; i < output.shape[1]; ++i) {
      best = scores[i] > scores[best] ? i : best;
    }
    printf("class %d: %.4f\n", best, scores[best]);
    scores[best] = -INFINITY;
  }
  hone_destroy(session);
  return 0;
}
