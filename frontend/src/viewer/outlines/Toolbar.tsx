import { ActionIcon, Divider, Paper, SegmentedControl, Stack, Text, Tooltip } from "@mantine/core";
import { useLocalStorage, type HotkeyItem } from "@mantine/hooks";
import { useState } from "react";
import { LineIcon } from "../../shared/LineIcon";
import { useHighlight } from "../map/useHighlight";
import { Setting } from "../Setting";
import { useKeys } from "../useKeys";
import { useBench } from "./bench";
import { draws, drawsArea, TOOLS, type Tool } from "./tools";
import { useDrawing, type Mode } from "./useDrawing";

const MODES = [
  { value: "new", label: "New" },
  { value: "add", label: "Add (Shift)" },
  { value: "subtract", label: "Subtract (Alt)" },
];

function ToolButton({
  name,
  keys,
  icon,
  isOn,
  onClick,
}: {
  name: string;
  keys: string;
  icon: string;
  isOn?: boolean;
  onClick?: () => void;
}) {
  return (
    <Tooltip label={`${name} (${keys})`} position="right" openDelay={200}>
      <ActionIcon
        size={32}
        variant={isOn ? "filled" : "subtle"}
        color={isOn ? undefined : "gray"}
        c={isOn || !onClick ? undefined : "dark"}
        aria-label={name}
        aria-pressed={isOn}
        disabled={!onClick}
        bg={onClick ? undefined : "none"}
        onMouseDown={(event) => event.preventDefault()}
        onClick={onClick}
      >
        <LineIcon path={icon} />
      </ActionIcon>
    </Tooltip>
  );
}

export function Toolbar() {
  const { map, tool, setTool, workbench, label, hidden, setHidden, selected, undo, redo } = useBench();
  const [mode, setMode] = useState<Mode>("new");
  const [radius, setRadius] = useLocalStorage({ key: "brush radius", defaultValue: 20 });
  const [tolerance, setTolerance] = useLocalStorage({ key: "wand tolerance", defaultValue: 70 });
  useDrawing({ mode, radius, tolerance }, useHighlight(map, selected));
  const isOpen = (name: Tool) =>
    name === "select" || (!workbench.lock && !(name === "comment" && workbench.is_blinded));
  function take(name: Tool) {
    if (!isOpen(name)) return;
    if (draws(name) && hidden.includes(label.name)) setHidden(hidden.filter((other) => other !== label.name));
    setMode("new");
    setTool(name);
  }
  const tools = Object.entries(TOOLS) as [Tool, (typeof TOOLS)[keyof typeof TOOLS]][];
  useKeys([
    ...tools.map(([name, [key]]): HotkeyItem => [key, () => take(name)]),
    ["mod+Z", () => undo?.()],
    ["mod+shift+Z", () => redo?.()],
    ["mod+Y", () => redo?.()],
  ]);
  const use = tool === "ruler" ? "" : TOOLS[tool][2];
  return (
    <>
      <Stack className="toolbar" role="toolbar" aria-label="Tools" gap={2} p={4}>
        {tools.map(([name, [key, title, , icon]]) => (
          <ToolButton
            key={name}
            name={title}
            keys={key}
            icon={icon}
            isOn={tool === name}
            onClick={isOpen(name) ? () => take(name) : undefined}
          />
        ))}
        <Divider my={4} />
        <ToolButton name="Undo" keys="Ctrl Z" icon="M9 5l-5 5 5 5M4 10h10a5 5 0 0 1 0 10h-3" onClick={undo} />
        <ToolButton name="Redo" keys="Ctrl Shift Z" icon="M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3" onClick={redo} />
      </Stack>
      {use && (
        <Paper className="tool-settings" shadow="sm" p={6}>
          <Stack gap={4}>
            <Text size="xs">{use}</Text>
            {drawsArea(tool) && (
              <SegmentedControl size="xs" data={MODES} value={mode} onChange={(value) => setMode(value as Mode)} />
            )}
            {(tool === "brush" || tool === "eraser") && (
              <Setting name="Size" range={[3, 100]} value={radius} onChange={setRadius} />
            )}
            {tool === "wand" && <Setting name="Tolerance" range={[5, 150]} value={tolerance} onChange={setTolerance} />}
          </Stack>
        </Paper>
      )}
    </>
  );
}
