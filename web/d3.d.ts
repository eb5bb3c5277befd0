// The parts of D3 that the page uses. Debian packages no types for them.
declare module 'd3-selection' {
  export interface Selection {
    call(behaviour: unknown, ...parameters: unknown[]): Selection;
  }
  export function select(element: Element): Selection;
}

declare module 'd3-zoom' {
  export interface Transform {
    k: number;
    x: number;
    y: number;
    translate(x: number, y: number): Transform;
    scale(k: number): Transform;
    invert(point: [number, number]): [number, number];
  }
  export interface Zoom {
    transform: unknown;
    scaleExtent(extent: [number, number]): Zoom;
    on(event: string, listener: () => void): Zoom;
  }
  export const zoomIdentity: Transform;
  export function zoom(): Zoom;
  export function zoomTransform(element: Element): Transform;
}

declare module 'd3-force' {
  export interface Simulation {
    force(name: string, force: unknown): Simulation;
    alphaDecay(decay: number): Simulation;
    stop(): Simulation;
    tick(steps: number): Simulation;
  }
  export function forceSimulation(bodies: object[]): Simulation;
  export function forceLink(links: { source: number; target: number }[]): unknown;
  export function forceManyBody(): { strength(strength: number): unknown };
}

declare module 'd3-interpolate' {
  export function interpolateRgbBasis(colours: string[]): (share: number) => string;
}

declare module 'd3-scale' {
  export interface Scale<Value> {
    (value: Value): number;
    domain(ends: [Value, Value]): Scale<Value>;
    range(ends: [number, number]): Scale<Value>;
    clamp(isClamped: boolean): Scale<Value>;
  }
  export function scaleLinear(): Scale<number>;
  export function scaleTime(): Scale<Date>;
}

declare module 'd3-axis' {
  import { Scale } from 'd3-scale';
  export interface Axis<Value> {
    ticks(count: number): Axis<Value>;
    tickValues(values: Value[]): Axis<Value>;
    tickFormat(format: (value: Value) => string): Axis<Value>;
    tickSize(pixels: number): Axis<Value>;
  }
  export function axisBottom<Value>(scale: Scale<Value>): Axis<Value>;
  export function axisLeft<Value>(scale: Scale<Value>): Axis<Value>;
}

declare module 'd3-format' {
  export function format(pattern: string): (number: number) => string;
}

declare module 'd3-time-format' {
  export function timeFormat(pattern: string): (date: Date) => string;
}

// Newer than Debian's TypeScript.
interface CanvasRenderingContext2D {
  roundRect(x: number, y: number, width: number, height: number, radius: number): void;
}
