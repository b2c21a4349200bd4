AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  # Those fixtures are the odd Ruby that users write, on purpose.
  Exclude: [".conda/**/*", "build/**/*", "data/**/*", "tests/fixtures/blocks/{carried,frozen,refused}.rb"]

Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
# `name:` alone passes on a local of that name, where that reads better than repeating it.
Style/HashSyntax:
  EnforcedShorthandSyntax: either
Style/FormatStringToken:
  Enabled: false
Layout/LeadingCommentSpace:
  AllowRBSInlineAnnotation: true
Layout/LineLength:
  Max: 120
  AllowRBSInlineAnnotation: true
Style/Documentation:
  Exclude: ["tests/**/*"]
# The forum is small enough to read with its models in one file and its controllers in another.
Style/OneClassPerFile:
  Exclude: ["src/workloads/forum/*"]
# Each attribute carries its own type.
Style/AccessorGrouping:
  Enabled: false
# Steep takes the type of an empty literal from a comment on its line.
Style/CommentedKeyword:
  Enabled: false

Metrics/AbcSize:
  Max: 45
Metrics/ClassLength:
  Max: 150
  Exclude: ["tests/**/*"]
Metrics/CyclomaticComplexity:
  Max: 14
Metrics/PerceivedComplexity:
  Max: 14
Metrics/MethodLength:
  Max: 25
Metrics/ParameterLists:
  CountKeywordArgs: false
