import { useState } from "preact/hooks";
import type { Figures, Traffic } from "../api/traffic";
import { Card } from "../ui/Card";
import type { Tone } from "../ui/parts";
import { useWidth } from "../ui/useWidth";
import { stepLabel } from "./units";

export interface Line {
  name: string;
  tone: Tone;
  /** `seconds` is how much of the step has passed. No value leaves a gap. */
  value(figures: Figures, seconds: number): number | undefined;
}

interface Props {
  title: string;
  traffic: Traffic;
  lines: Line[];
  format(value: number): string;
  /** The top of the scale. By default it fits the values. */
  top?: number;
}

const HEIGHT = 190;
const MARGIN = { left: 68, right: 16, top: 14, bottom: 26 };
const PIXELS_PER_LABEL = 110;

/** Lines over the period, with a mark at each plan change. The legend reads out one step. */
export function Chart({ title, traffic, lines, format, top }: Props) {
  const { ref, width } = useWidth<HTMLDivElement>();
  const [pointed, setPointed] = useState<number>();
  const step = traffic.step_seconds * 1000;
  const since = Date.parse(traffic.since);
  const until = Date.parse(traffic.until);
  const steps = traffic.series.map(({ time, figures }) => {
    const start = Date.parse(time);
    const length = Math.min(step, until - start);
    const values = lines.map((line) => figures && line.value(figures, length / 1000));
    return { start, middle: start + length / 2, values };
  });
  const known = steps.filter(({ values }) => values.some((value) => value !== undefined));
  const highest =
    top ?? roundUp(Math.max(...steps.flatMap(({ values }) => values.map((v) => v ?? 0))));
  const right = width - MARGIN.right;
  const bottom = HEIGHT - MARGIN.bottom;
  const x = (time: number) =>
    MARGIN.left + ((time - since) / Math.max(until - since, 1)) * (right - MARGIN.left);
  const y = (value: number) => bottom - (value / highest) * (bottom - MARGIN.top);
  const shown = (pointed === undefined ? undefined : steps[pointed]) ?? known[known.length - 1];
  const labelEvery = Math.ceil(
    (steps.length * PIXELS_PER_LABEL) / Math.max(right - MARGIN.left, 1),
  );

  /** Each run starts with a line of no length, so that a lone value shows as a dot. */
  function pathOf(line: number) {
    const segments = steps.map(({ middle, values }, i) => {
      const value = values[line];
      if (value === undefined) return "";
      const point = `${x(middle)},${y(value)}`;
      return steps[i - 1]?.values[line] === undefined ? `M${point}h0` : `L${point}`;
    });
    return segments.join("");
  }

  function point(event: PointerEvent) {
    const offset = event.clientX - (ref.current?.getBoundingClientRect().left ?? 0);
    const time = since + ((offset - MARGIN.left) / (right - MARGIN.left)) * (until - since);
    setPointed(Math.floor((time - since) / step));
  }

  return (
    <Card title={title}>
      <div class="chart" ref={ref}>
        {width > 0 && (
          <svg
            role="img"
            aria-label={`${title} over time`}
            width={width}
            height={HEIGHT}
            onPointerMove={point}
            onPointerDown={point}
            onPointerLeave={(event) => event.pointerType === "mouse" && setPointed(undefined)}
          >
            {[0, highest / 2, highest].map((value) => (
              <g key={value}>
                <path class="rule" d={`M${MARGIN.left},${y(value)}H${right}`} />
                <text x={MARGIN.left - 8} y={y(value) + 4} text-anchor="end">
                  {format(value)}
                </text>
              </g>
            ))}
            {steps
              .filter(({ start }, i) => i % labelEvery === 0 && x(start) < right - 16)
              .map(({ start }) => (
                <text key={start} x={x(start)} y={HEIGHT - 8} text-anchor="middle">
                  {stepLabel(start, traffic.step_seconds)}
                </text>
              ))}
            {traffic.plan_changes.map(({ time, plan_version, cause }) => (
              <path
                key={time + plan_version}
                class="plan-mark"
                d={`M${x(Date.parse(time))},${MARGIN.top - 6}V${bottom}`}
              >
                <title>{`Version ${plan_version}: ${cause}`}</title>
              </path>
            ))}
            {pointed !== undefined && shown && (
              <path class="cursor" d={`M${x(shown.middle)},${MARGIN.top}V${bottom}`} />
            )}
            {lines.map(({ name, tone }, line) => (
              <path key={name} class={`series ${tone}`} d={pathOf(line)} />
            ))}
          </svg>
        )}
      </div>
      <ul class="legend">
        <li>{shown ? stepLabel(shown.start, traffic.step_seconds) : "Nothing to draw yet"}</li>
        {lines.map(({ name, tone }, line) => {
          const value = shown?.values[line];
          return (
            <li key={name}>
              <span class={`series-key ${tone}`} />
              {name} <strong>{value === undefined ? "–" : format(value)}</strong>
            </li>
          );
        })}
        {traffic.plan_changes.length > 0 && (
          <li>
            <span class="mark-key" />
            Plan change
          </li>
        )}
      </ul>
    </Card>
  );
}

/** Returns a round number that is no smaller than `value`, and whose half is round too. */
function roundUp(value: number): number {
  if (value <= 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 6, 8].find((factor) => factor * unit >= value) ?? 10);
}
