import { Badge, Button, Menu, ScrollArea, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { useOutbox } from "../annotations/outbox";
import { answer, api } from "../api/client";
import { refresh } from "../api/queryClient";
import { count, moment } from "../shared/format";
import { LineIcon } from "../shared/LineIcon";

export function Notices() {
  const { data: notices = [] } = useQuery({
    queryKey: ["notifications"],
    queryFn: () => answer(api.GET("/api/notifications")),
    refetchInterval: 30_000,
  });
  const read = useMutation({
    mutationFn: (read_up_to: number) => api.POST("/api/notifications", { body: { read_up_to } }),
    onSuccess: () => refresh("notifications"),
  });
  const unread = notices.filter(({ is_read }) => !is_read);
  const { unsent, isOffline } = useOutbox();
  const stuck = unsent.filter(({ problem }) => problem || isOffline);
  return (
    <>
      {stuck[0] && (
        <Button
          variant="light"
          color="red"
          component={Link}
          to={`/studies/${stuck[0].place.study_id}/slides/${stuck[0].place.slide_id}`}
        >
          {count(stuck.length, "edit")} not saved
        </Button>
      )}
      <Menu position="bottom-end" width={400} shadow="md" onClose={() => unread[0] && read.mutate(unread[0].id)}>
        <Menu.Target>
          <Button
            variant="subtle"
            color="gray"
            c="dark"
            px="xs"
            flex="none"
            aria-label={`Notifications, ${unread.length} unread`}
            title="Notifications"
            rightSection={unread.length > 0 && <Badge variant="filled">{unread.length}</Badge>}
          >
            <LineIcon path="M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20a2.5 2.5 0 0 0 4 0" />
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {notices.length === 0 && <Menu.Label>Nothing yet.</Menu.Label>}
          <ScrollArea.Autosize mah={420}>
            {notices.map(({ id, text, path, created_at, is_read }) => (
              <Menu.Item key={id} component={Link} to={path} fw={is_read ? undefined : 600}>
                {text}
                <Text size="xs" c="gray.7">
                  {moment(created_at)}
                </Text>
              </Menu.Item>
            ))}
          </ScrollArea.Autosize>
        </Menu.Dropdown>
      </Menu>
    </>
  );
}
