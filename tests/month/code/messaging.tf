resource "aws_sns_topic" "events" {
  name = "${local.name}-events"
  tags = local.tags
}

resource "aws_sns_topic_policy" "events" {
  arn    = aws_sns_topic.events.arn
  policy = <<-JSON
    {
      "Version": "2012-10-17",
      "Statement": [
        {
          "Sid": "UploadsPublish",
          "Effect": "Allow",
          "Principal": { "Service": "s3.amazonaws.com" },
          "Action": "sns:Publish",
          "Resource": "${aws_sns_topic.events.arn}",
          "Condition": { "ArnEquals": { "aws:SourceArn": "${module.uploads.arn}" } }
        }
      ]
    }
  JSON
}

module "orders_queue" {
  source = "./modules/queue"

  name               = "${local.name}-orders"
  visibility_seconds = 60

  statements = {
    events = {
      sid        = "EventsSend"
      actions    = ["sqs:SendMessage"]
      principals = [{ type = "Service", identifiers = ["sns.amazonaws.com"] }]
      conditions = [{ test = "ArnEquals", variable = "aws:SourceArn", values = [aws_sns_topic.events.arn] }]
    }
    support = {
      sid        = "SupportLooks"
      actions    = ["sqs:GetQueueAttributes", "sqs:ReceiveMessage"]
      principals = [{ type = "AWS", identifiers = [module.support_role.arn] }]
    }
  }

  tags = local.tags
}

module "thumbnails" {
  source = "./modules/worker"

  name    = "${local.name}-thumbnails"
  package = "build/thumbnails-1.zip"

  settings = {
    description = "Scales uploads down"
    memory      = 512
    timeout     = 20
    environment = { WIDTH = "320" }
  }

  statements = [
    { sid = "ReadOriginals", actions = ["s3:GetObject"], resources = ["${module.uploads.arn}/originals/*"] },
    { sid = "WriteThumbnails", actions = ["s3:PutObject"], resources = ["${module.uploads.arn}/thumbnails/*"] },
  ]

  tags = local.tags
}
