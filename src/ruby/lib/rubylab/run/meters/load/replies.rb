# frozen_string_literal: true

require_relative "../../../notes/servers"
require_relative "../../../processes/variant_failure"
require_relative "../../round_failure"

module Rubylab
  module Run
    module Meters
      module Load
        # Whether servers did the work that they were asked for, as far as their statuses show. A refusal or a redirect
        # is far quicker than a page, and must not pass for a gain.
        module Replies
          # Raises if no request was answered with success, or with a status that the scenario expects.
          #: (String, Array[Request]) -> void
          def self.check_work(variant, requests)
            return if requests.empty? || requests.any?(&:served?)

            first = requests.fetch(0)
            note = Notes::Servers.no_work_done(request: first.name, statuses: requests.map(&:status).uniq.sort,
                                               location: first.location)
            raise Processes::VariantFailure.new(variant, note)
          end

          # Each client sent the same requests in the same order to every server. A race between clients may change
          # a status once, so a difference costs the round, and only many lost rounds make the variant invalid.
          #: (Hash[String, Array[Request]]) -> void
          def self.check_agreement(requests_by_variant)
            in_order = requests_by_variant.transform_values { |all| all.group_by(&:client).sort.flat_map(&:last) }
            reference, expected = in_order.first
            in_order.each do |variant, requests|
              own, other = requests.zip(expected.to_a).find { |request, partner| differ?(request, partner) }
              next unless own && other

              note = Notes::Servers.statuses_differ(request: own.name, http_status: own.status,
                                                    reference: reference.to_s, expected: other.status)
              raise RoundFailure.new(variant, note)
            end
          end

          #: (Request, Request?) -> bool
          def self.differ?(own, other)
            !other.nil? && own.name == other.name && own.status != other.status && !(own.expected && other.expected)
          end
          private_class_method :differ?
        end
      end
    end
  end
end
