import { useSession } from "../session/session";
import { ShownOnce } from "../shared/ShownOnce";

export function InvitationLink({ name, path }: { name: string; path: string }) {
  const byMail = useSession().data?.sends_mail ? " If they have an e-mail address, a link goes there too." : "";
  return (
    <ShownOnce
      title={`Give this link to ${name}. It works once, for 7 days.${byMail}`}
      secret={location.origin + path}
    />
  );
}
