import { Button, Kbd, Modal, SimpleGrid, Table, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { TOOLS } from "./outlines/tools";
import { useKeys } from "./useKeys";

const KEYS = {
  Tools: [...Object.values(TOOLS).map(([key, name]) => [key, name]), ["M", "Ruler"], ["Esc", "Put the tool away"]],
  Drawing: [
    ["1 – 9", "Label; more with Shift or Alt"],
    ["Shift", "Add to the selected outline"],
    ["Alt", "Subtract from it, or cut a hole"],
    ["Space", "Hold to pan; or the right button"],
    ["Enter", "Close the polygon"],
    ["Backspace", "Take back its last point"],
    ["Shift click", "Select several"],
    ["J", "Merge them"],
    ["Delete", "Delete"],
    ["Ctrl Z", "Undo; with Shift, redo"],
  ],
  Review: [
    ["W", "Next outline that waits for you"],
    ["Z", "Next outline; with Shift, previous"],
    ["A / R", "Approve or reject"],
    ["Y", "Ask for changes"],
    ["Shift G", "Gallery"],
    ["O", "Hide outlines; with Shift, fill"],
    ["N / P", "Next or previous finding"],
    ["Shift A / R", "Confirm or dismiss it"],
    ["Shift D", "Make it an outline"],
    ["H", "Hide the heatmap"],
  ],
  Slides: [
    ["[ / ]", "Previous or next slide"],
    ["C", "Next slide of the case"],
    ["0", "Whole slide"],
    ["T", "Turn by 15°; with Shift, back"],
    ["L", "Link or unlink two slides"],
    ["I", "Details and label"],
    ["?", "This sheet"],
  ],
};

export function Keys() {
  const [isOpen, { open, close }] = useDisclosure();
  useKeys([["shift+?", open]]);
  return (
    <>
      <Button size="xs" variant="subtle" color="gray" c="dark" onClick={open}>
        Keys
      </Button>
      <Modal opened={isOpen} onClose={close} title="Keys" size={1250}>
        <SimpleGrid cols={4}>
          {Object.entries(KEYS).map(([group, keys]) => (
            <div key={group}>
              <Title order={3} size="h6">
                {group}
              </Title>
              <Table
                withRowBorders={false}
                verticalSpacing={3}
                horizontalSpacing={4}
                data={{ body: keys.map(([key, use]) => [<Kbd style={{ whiteSpace: "nowrap" }}>{key}</Kbd>, use]) }}
              />
            </div>
          ))}
        </SimpleGrid>
      </Modal>
    </>
  );
}
