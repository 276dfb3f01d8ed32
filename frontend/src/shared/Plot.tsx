import { Group, Stack, Text } from "@mantine/core";

const COLOURS = ["#3b5bdb", "#e8590c", "#087f5b", "#862e9c", "#495057"];
const [WIDTH, HEIGHT, LEFT, BOTTOM, PAD] = [300, 200, 48, 36, 12];

const lookOf = (index: number) => ({
  stroke: COLOURS[index % COLOURS.length],
  strokeDasharray: ["none", "7 3", "2 3"][index % 3],
  strokeWidth: 2,
  fill: "none",
});

interface Axis {
  label: string;
  max: number;
}

interface Props {
  title: string;
  x: Axis;
  y: Axis;
  lines: { name: string; points: number[][] }[];
}

/** Lines on axes that start at zero. */
export function Plot({ title, x, y, lines }: Props) {
  const across = (value = 0) => LEFT + (value / x.max) * (WIDTH - LEFT - PAD);
  const up = (value = 0) => HEIGHT - BOTTOM - (value / y.max) * (HEIGHT - BOTTOM - PAD);
  const tick = (value: number) => (value >= 10 ? Math.round(value) : Number(value.toPrecision(3)));
  return (
    <Stack gap={2} w={WIDTH}>
      <Text size="sm" fw={600} pl={LEFT}>
        {title}
      </Text>
      <svg role="img" aria-label={title} width={WIDTH} height={HEIGHT} fontSize={11} fill="#495057" textAnchor="middle">
        {[0, 0.5, 1].map((share) => (
          <g key={share}>
            <path
              d={`M${across(0)} ${up(share * y.max)}H${across(x.max)}M${across(share * x.max)} ${up(0)}V${up(y.max)}`}
              stroke="#dee2e6"
            />
            <text x={across(share * x.max)} y={up(0) + 15}>
              {tick(share * x.max)}
            </text>
            <text x={LEFT - 6} y={up(share * y.max) + 4} textAnchor="end">
              {tick(share * y.max)}
            </text>
          </g>
        ))}
        <text x={across(x.max / 2)} y={HEIGHT - 4}>
          {x.label}
        </text>
        <text transform={`translate(11 ${up(y.max / 2)}) rotate(-90)`}>{y.label}</text>
        {lines.map(({ name, points }, index) => (
          <polyline key={name} points={points.map(([a, b]) => `${across(a)},${up(b)}`).join(" ")} {...lookOf(index)} />
        ))}
      </svg>
      {lines.map(({ name }, index) => (
        <Group key={name} gap={6} pl={LEFT} wrap="nowrap">
          <svg width={24} height={4} style={{ flex: "none" }}>
            <path d="M0 2H24" {...lookOf(index)} />
          </svg>
          <Text size="xs" truncate>
            {name}
          </Text>
        </Group>
      ))}
    </Stack>
  );
}

export function LossPlot({ curve }: { curve: { step: number; training_loss: number; validation_loss: number }[] }) {
  const highest = Math.max(...curve.flatMap((point) => [point.training_loss, point.validation_loss]));
  return (
    <Plot
      title="Learning"
      x={{ label: "Step", max: curve.at(-1)?.step ?? 1 }}
      y={{ label: "Loss (lower is better)", max: Math.ceil(highest * 5) / 5 }}
      lines={[
        { name: "Validation", points: curve.map((point) => [point.step, point.validation_loss]) },
        { name: "Training", points: curve.map((point) => [point.step, point.training_loss]) },
      ]}
    />
  );
}
