import { z } from "zod";
import { instant, isRecord, labels, missing, part, readSeverity, readStatus, text, word } from "../fields.ts";
import { type Adapter, fingerprint, ignored, type Report } from "../report.ts";

const Alarm = part({
  AlarmName: text,
  AlarmArn: text,
  AlarmDescription: text,
  AWSAccountId: text,
  Region: text,
  NewStateValue: word,
  NewStateReason: text,
  StateChangeTime: instant,
  Trigger: part({ Namespace: text, MetricName: text, Dimensions: labels }),
});

const Envelope = z.object({ Type: text, MessageId: text, Subject: text, Message: z.unknown().optional() });

// The namespace is no service: it would put every Lambda's or every database's alarms in one incident.
const SERVICE_DIMENSIONS = [
  "Service",
  "ServiceName",
  "FunctionName",
  "ApiName",
  "DBClusterIdentifier",
  "DBInstanceIdentifier",
  "TableName",
  "QueueName",
  "BucketName",
  "AutoScalingGroupName",
  "LoadBalancerName",
  "LoadBalancer",
  "InstanceId",
];

function consoleUrl(arn = ""): string | undefined {
  const [, region, name = ""] = /^arn:aws:cloudwatch:([a-z0-9-]+):\d+:alarm:([ -~]+)$/.exec(arn) ?? [];
  const alarm = encodeURIComponent(name);
  return region && `https://console.aws.amazon.com/cloudwatch/home?region=${region}#alarmsV2:alarm/${alarm}`;
}

function unwrap(message: unknown): unknown {
  try {
    return typeof message === "string" ? JSON.parse(message) : message;
  } catch {
    // Anyone may publish plain text to a topic.
    return undefined;
  }
}

function read({ Type, MessageId, Subject, Message }: z.infer<typeof Envelope>): Report {
  const alarm = Alarm.parse(unwrap(Message));
  if (!alarm.AlarmName || (Type && Type !== "Notification")) return ignored(Subject);
  const { Namespace, MetricName, Dimensions } = alarm.Trigger;
  const stated = /\b(?:sev|p)[ -]?\d\b|\bcritical\b/i.exec(`${alarm.AlarmName} ${alarm.AlarmDescription}`)?.[0];
  return {
    status: readStatus(alarm.NewStateValue),
    key: alarm.AlarmArn ?? fingerprint([alarm.AWSAccountId, alarm.Region, alarm.AlarmName]),
    episode: `${alarm.NewStateValue} ${alarm.StateChangeTime ?? MessageId}`,
    title: alarm.AlarmName,
    severity: readSeverity(stated),
    service: SERVICE_DIMENSIONS.map((name) => Dimensions[name]).find(Boolean),
    description: [alarm.AlarmDescription, alarm.NewStateReason].filter(Boolean).join("\n") || undefined,
    url: consoleUrl(alarm.AlarmArn),
    startedAt: alarm.StateChangeTime,
    labels: { ...Dimensions, ...(Namespace && { Namespace }), ...(MetricName && { MetricName }) },
  };
}

const direct: Adapter = Envelope.transform((envelope, context) =>
  envelope.Type || envelope.Message ? [read(envelope)] : missing(context, "Type", "an SNS message"),
);

const throughLambda: Adapter = z
  .object({ Records: z.array(z.object({ Sns: Envelope })) })
  .transform(({ Records }) => Records.map(({ Sns }) => read(Sns)));

const rawDelivery: Adapter = z.unknown().transform((Message) => [read(Envelope.parse({ Message }))]);

export function cloudwatch(body: unknown): Adapter {
  if (!isRecord(body) || body.Type) return direct;
  if (body.Records) return throughLambda;
  return body.AlarmName ? rawDelivery : direct;
}
