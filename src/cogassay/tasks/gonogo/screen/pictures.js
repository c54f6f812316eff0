// The cues: everyday things, and after those run out, rosettes without end. A number always gives one picture.

import { drawing, svg } from "/playing/dom.js";

// No red or green, which the feedback uses.
const COLOURS = ["#7fb2dd", "#e9bf62", "#b69bd6", "#76c3c4", "#d9a98c", "#e3a7c5", "#a9b4c2", "#c9c77a"];

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0Z`;
const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}Z`;

// Each has a path in colour, then perhaps one in white, and one of lines alone.
const THINGS = Object.values({
  boat: ["M12 68H88L75 86H25Z", "M50 12V60H20ZM57 24 80 60H57Z", "M50 60V68"],
  cup: ["M20 34H68V68Q68 84 52 84H36Q20 84 20 68Z", "", "M68 42H75Q86 42 86 54T68 68M35 24V14M53 24V14"],
  key: [`${circle(27, 50, 17)}M44 45H90V68H81V56H74V65H65V56H44Z`, circle(24, 50, 6)],
  tree: ["M50 8 72 38H62L82 70H18L38 38H28Z", box(43, 70, 14, 20)],
  house: ["M50 12 90 48H80V86H20V48H10Z", box(41, 58, 18, 28) + circle(50, 39, 6)],
  fish: ["M8 50Q38 12 70 46L91 30V70L70 54Q38 88 8 50Z", circle(27, 46, 4), "M40 36Q47 50 40 64"],
  chair: ["M30 10H70V42H30ZM24 54H76V65H24Z", "", "M34 42V54M66 42V54M29 65V90M71 65V90"],
  umbrella: [
    "M10 52A40 38 0 0 1 90 52Q77 42 63 52 50 42 37 52 23 42 10 52Z",
    "",
    "M50 47V80A9 9 0 0 1 32 80M50 14V8",
  ],
  bicycle: [
    circle(24, 64, 17) + circle(76, 64, 17),
    "",
    "M24 64 39 38H66L50 64ZM50 64 36 30M29 30H43M76 64 62 25H73",
  ],
  book: ["M8 30H92V82H8Z", "M50 28Q34 16 15 21V73Q34 68 50 80ZM50 28Q66 16 85 21V73Q66 68 50 80Z"],
  lamp: ["M35 10H65L80 50H20Z", "M30 90Q30 77 50 77T70 90Z", "M50 50V77M66 50V62"],
  pear: [
    "M50 24Q62 24 64 42 66 50 73 58 84 90 50 90T27 58Q34 50 36 42 38 24 50 24Z",
    "M53 18Q60 6 73 12 66 24 53 18Z",
    "M50 24V10",
  ],
  car: [
    "M8 68V52L22 47 32 28H66L78 47 92 52V68Z",
    `${circle(28, 70, 10)}${circle(72, 70, 10)}M37 35H62L69 47H31Z`,
  ],
  hat: ["M28 68V22H72V68ZM10 68H90V78H10Z", box(28, 54, 44, 14)],
  leaf: ["M22 76Q8 18 86 14 86 88 22 76Z", "", "M12 88 66 34M38 62V42M46 54H66"],
  clock: [circle(50, 50, 39), circle(50, 50, 30), "M50 30V50L64 58"],
  kite: ["M50 6 76 32 50 70 24 32Z", "M50 6V32H24ZM50 32H76L50 70Z", "M50 70Q62 80 48 84T34 94"],
  sock: ["M44 10H74V60Q74 70 66 75L40 89Q26 94 21 83T29 66L44 56Z", box(44, 10, 30, 15)],
  drum: [
    "M16 42V74Q50 94 84 74V42Z",
    "M16 42A34 12 0 1 0 84 42 34 12 0 1 0 16 42Z",
    "M42 40 18 12M58 40 82 12M18 52 33 81 50 56 67 81 82 52",
  ],
  bird: [
    "M8 40 44 44Q48 20 66 22T80 40Q82 72 48 72 20 70 8 40Z",
    `M80 32 93 38 80 44Z${circle(67, 35, 3)}`,
    "M44 72V88M58 71V88M32 52Q46 66 58 52",
  ],
  tent: ["M50 18 92 82H8Z", "M50 46 66 82H34Z", "M50 18 44 8M50 18 56 8"],
  spoon: [
    "M50 6Q68 8 68 30 68 44 55 51L57 86Q50 98 43 86L45 51Q32 44 32 30 32 8 50 6Z",
    "",
    "M42 30Q42 18 50 16",
  ],
  letter: [box(10, 24, 80, 54), "M10 24H90L50 57Z"],
  mushroom: ["M10 54Q12 14 50 14T90 54Z", `M39 54H61L65 86H35Z${circle(36, 36, 6)}${circle(62, 33, 7)}`],
  plane: ["M50 6Q57 10 57 36L92 58V67L57 56V76L68 86V92L50 87 32 92V86L43 76V56L8 67V58L43 36Q43 10 50 6Z"],
  shirt: ["M36 16Q50 30 64 16L92 34 82 50 72 44V86H28V44L18 50 8 34Z", box(28, 56, 44, 11)],
  cactus: [
    "M41 70V54H32Q20 54 20 42V28H32V42H41V17Q50 3 59 17V36H68V22H80V36Q80 48 68 48H59V70Z",
    "M30 70H70L65 92H35Z",
  ],
  camera: ["M10 32H32L38 20H62L68 32H90V80H10Z", circle(50, 55, 17), circle(50, 55, 8)],
  anchor: [
    "M12 56 28 64 23 68Q32 80 45 80V28H55V80Q68 80 77 68L72 64 88 56Q86 90 50 92 14 90 12 56Z",
    circle(50, 18, 10) + box(30, 35, 40, 8),
  ],
  pencil: ["M66 10 90 34 42 82 18 58Z", "M18 58 42 82 10 90Z", "M58 18 82 42M70 30 30 70"],
  teapot: [
    "M32 36H68Q84 58 72 80H28Q22 72 21 64L6 38H16L24 50Q26 42 32 36Z",
    `M34 36Q50 18 66 36Z${circle(50, 22, 4)}`,
    "M73 44Q94 38 93 55T77 69",
  ],
  snail: [
    "M6 82Q14 70 30 70H70V48Q78 36 86 48V66Q86 82 70 82Z",
    circle(42, 48, 26),
    "M42 48Q50 48 50 55 42 68 31 56 24 38 44 35 60 36 62 52M75 42 71 26M82 42 88 26",
  ],
  sofa: [
    "M18 50V34Q18 26 26 26H74Q82 26 82 34V50ZM8 48H22V62H78V48H92V76H8Z",
    box(22, 50, 56, 12),
    "M50 26V62M16 76V84M84 76V84",
  ],
  carrot: [
    "M58 28Q76 26 74 44L14 88Z",
    "M68 30Q56 12 68 6 76 14 68 30ZM72 33Q86 20 94 30 88 42 72 33Z",
    "M46 45 54 52M33 63 39 68",
  ],
  guitar: [
    "M50 40Q70 40 66 56 64 62 70 68 82 94 50 94T30 68Q36 62 34 56 30 40 50 40Z",
    `M46 54V20H43V6H57V20H54V54Z${circle(50, 63, 8)}`,
    "M41 81H59",
  ],
  glasses: [circle(27, 58, 17) + circle(73, 58, 17), "", "M44 56Q50 48 56 56M10 56 18 28H28M90 56 82 28H72"],
  balloon: [
    "M50 6Q80 8 80 36 78 54 60 68H40Q22 54 20 36 20 8 50 6Z",
    `M50 6Q70 30 54 68H46Q30 30 50 6Z${box(41, 80, 18, 13)}`,
    "M41 68 43 80M59 68 57 80",
  ],
  boot: ["M24 12H58V54L82 64Q90 68 90 78H24Z", "M24 78H90V88H48V84H42V88H24Z", "M46 28H58M46 40H58M46 52H58"],
  flower: [
    circle(50, 17, 11) + circle(68, 30, 11) + circle(61, 51, 11) + circle(39, 51, 11) + circle(32, 30, 11),
    circle(50, 36, 10),
    "M50 58V94M50 84Q66 84 72 70",
  ],
  suitcase: [box(10, 32, 80, 52), box(24, 32, 9, 52) + box(67, 32, 9, 52), "M38 32V18H62V32"],
  ladder: [
    box(24, 8, 9, 84) + box(67, 8, 9, 84),
    box(33, 19, 34, 7) + box(33, 37, 34, 7) + box(33, 55, 34, 7) + box(33, 73, 34, 7),
  ],
  butterfly: [
    "M50 48Q24 8 10 26T32 54Q10 70 24 82T50 60Q62 94 76 82T68 54Q104 44 90 26T50 48Z",
    "M50 34Q58 54 50 78 42 54 50 34Z",
    "M50 34 42 16M50 34 58 16",
  ],
  bucket: ["M20 40H80L71 88H29Z", box(16, 38, 68, 10), "M22 38A28 29 0 0 1 78 38"],
  mountain: ["M6 82 40 18 60 56 70 40 94 82Z", "M40 18 53 43 45 39 39 47 33 39 27 43Z"],
  bell: [
    "M50 16Q74 16 74 46 74 64 86 74H14Q26 64 26 46 26 16 50 16Z",
    `M39 74A11 12 0 0 0 61 74Z${circle(50, 11, 5)}`,
  ],
  table: ["M20 28H80L94 46V55H6V46Z", box(13, 55, 9, 30) + box(78, 55, 9, 30), "M6 46H94"],
  turtle: [
    `${circle(83, 54, 10)}M20 62H34V78H20ZM54 62H68V78H54Z`,
    "M10 64Q12 26 44 26T78 64Z",
    "M22 37 34 48H54L66 37M34 48 28 64M54 48 60 64",
  ],
  windmill: [
    "M40 42H60L68 92H32Z",
    "M50 38 20 18 30 8ZM50 38 70 8 80 18ZM50 38 80 58 70 68ZM50 38 30 68 20 58Z",
    "M45 92V79H55V92",
  ],
});
const SHAPES = [
  circle(50, 50, 34),
  box(19, 19, 62, 62),
  "M50 14 88 82H12Z",
  "M30 16H70L90 50 70 84H30L10 50Z",
];
const PETALS = [
  (width) => `M50 50Q${50 - 2 * width} 22 50 5 ${50 + 2 * width} 22 50 50Z`,
  (width) => `M50 50 ${50 - width} 9H${50 + width}Z`,
  (width) => `M50 50V${6 + 2 * width}${circle(50, 6 + width, width)}`,
  (width) => `M50 50 ${50 - width} 30 50 5 ${50 + width} 30Z`,
  (width) => `M50 50V6Q${50 + 3 * width} 20 50 50Z`,
];

/** Neighbouring numbers differ in every feature, and none recurs within 2,520. */
function rosette(number, fill) {
  const count = 3 + (number % 7);
  const d = PETALS[number % PETALS.length](Math.min(15, 66 / count));
  const petal = (_, index) => svg("path", { d, fill, transform: `rotate(${(360 * index) / count} 50 50)` });
  const heart = `translate(50 50) scale(${0.2 + 0.08 * (number % 3)}) translate(-50 -50)`;
  const core = {
    d: SHAPES[Math.floor((number % 9) / 3)],
    fill: "white",
    transform: heart,
    "stroke-width": 10,
  };
  return drawing(Array.from({ length: count }, petal), svg("path", core));
}

export function picture(number) {
  const colour = COLOURS[number % COLOURS.length];
  if (number >= THINGS.length) return rosette(number, colour);
  const fills = [colour, "white", "none"];
  return drawing(THINGS[number].map((d, layer) => d && svg("path", { d, fill: fills[layer] })));
}

/** For instructions and practice. */
export function shape(number) {
  return drawing(svg("path", { d: SHAPES[number], fill: "#cfd3d0" }));
}
