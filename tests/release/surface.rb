# frozen_string_literal: true

# Prints the Ruby names that the manual and the notebooks use, each with its parameters. A name that is gone raises.

require "json"
require "rubylab"

NAMES = %w[
  .study ::Error ::VERSION
  ::Study#variant ::Study#benchmark ::Study#command ::Study#server ::Study#run ::Study#profile ::Study#name
  ::Study#variants ::Study#benchmarks ::Study#settings ::Study#to_h
  ::Result.new ::Result#path ::Result#save ::Result#comparisons ::Result#valid? ::Result#to_html
  ::Profile.payload ::Profile#path ::Profile#flame_graph ::Profile#heat_map ::Profile#difference ::Profile#native?
  ::Profile#share ::Profile#to_html
  ::Payloads.data ::Payloads.text ::Payloads.documents ::Workloads.cpu ::Workloads.forum ::Workloads.forum_variant
  ::Lab.form ::Lab.pick ::Lab.run ::Lab.installed? ::Text.utf8 ::Text.printable ::Text.html
  ::Boxing.word ::Boxing.encode ::Boxing.decode ::Boxing.show ::Boxing::Word#initialize ::Boxing::Word#to_svg
  ::Escape.generate ::Escape.trace ::Escape.source ::Escape::STAGES
  ::Lesson#claim ::Lesson#exercise ::Lesson#table ::Lesson#child ::Lesson::FalseClaim ::Lesson::Child#output
  ::Lesson::Child#crashed? ::Lesson::Child#status ::Lesson::Heap.from_dump ::Lesson::Pictures.bars
  ::Lesson::Pictures.chain ::Toolchain::Cache.root ::Worker::Probe.causes
].freeze
KINDS = { req: "positional", opt: "positional", rest: "var_positional", keyreq: "keyword_only", key: "keyword_only",
          keyrest: "var_keyword" }.freeze

def parameters_of(name)
  owner, separator, method = name.partition(/[.#]/)
  constant = Object.const_get("Rubylab#{owner}")
  return [] if separator.empty?

  found = separator == "#" ? constant.instance_method(method) : constant.public_method(method)
  found.parameters.filter_map do |kind, parameter|
    # Only a keyword's name matters to a caller.
    label = %i[key keyreq].include?(kind) ? parameter : nil
    [label, KINDS[kind], %i[opt key].include?(kind) ? "optional" : nil] if KINDS.key?(kind)
  end
end

puts JSON.generate(NAMES.to_h { |name| ["Rubylab#{name}", parameters_of(name)] })
